import type { CheckHost } from "../checks/host.ts";
import type { ForgeHost } from "../forge/repository/host.ts";
import type { GitHost } from "../git/repository/access.ts";
import type { LanguageHost } from "../language/host.ts";
import type { McpHost } from "../mcp/access.ts";
import type { ShellHost } from "../programs/host.ts";
import type { ReadHost } from "../tool.ts";
import type { WebHost } from "../web/host.ts";
/** Every capability at once. The daemon builds one such host, and each tool sees the part that its type names. */
export interface WorkspaceHost
  extends ReadHost,
    ShellHost,
    CheckHost,
    LanguageHost,
    GitHost,
    McpHost,
    WebHost,
    ForgeHost {
  fetch: ForgeHost["fetch"];
}
