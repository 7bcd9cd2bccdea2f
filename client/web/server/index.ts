// All that `hearth web` needs, as one chunk that help and completion do not load.

export { openerOf, openInBrowser } from "../../sdk/browser.ts";
export { Access } from "./access.ts";
export { WEB_LIMITS } from "./limits.ts";
export { localOrigin, originsOf, servedAt, tunnelOrigin } from "./origins.ts";
export { qrCode } from "./qr-code.ts";
export { serve } from "./server.ts";
