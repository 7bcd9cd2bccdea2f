// What the page and its server say on a WebSocket before any call. The page's key never travels again once it has
// been issued, and the server proves itself first: whoever takes over the port later learns nothing from an open tab.

export const SOCKET_PATH = "/socket";
/** A link is this path, with its token as the fragment, which no request carries and so no proxy logs. */
export const SIGN_IN_PATH = "/sign-in";
/**
 * The server sends this notification at this pace, so that a page can tell a dead connection from a quiet one. It is
 * also the clock of a hidden tab.
 */
export const HEARTBEAT = { method: "web/heartbeat", everyMs: 2000 } as const;
/** The close code for a link or a credential that is not, or no longer, good. */
export const SIGNED_OUT = 4401;

/** Good at one origin only. */
export interface Credential {
  id: string;
  key: string;
}

/** In turn: the page's `token` is answered by a `credential`, its `id` by a `proof`, and its `proof` by `ready`. */
export interface Answers {
  token: { credential: Credential };
  id: { proof: string; nonce: string };
  /** `ready` names the build of the page that the server has. */
  proof: { ready: string } | { failure: string };
}

/** HMAC-SHA256 in hex, of parts that cannot run into each other. */
export async function sign(key: string, ...parts: string[]): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const hmac = await crypto.subtle.importKey("raw", bytes(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign("HMAC", hmac, bytes(JSON.stringify(parts))));
  return [...signature].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
