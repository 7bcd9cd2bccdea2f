import { Readable } from "node:stream";
import type { Env } from "../../../protocol/environment.ts";
import { type Outgoing, type Send, senderFor } from "./send.ts";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

const NO_BODY = [101, 204, 205, 304];

/**
 * `fetch` for one client's environment. Node's own takes its proxy and certificates from the daemon's environment,
 * and gives up on headers after five minutes; undici's costs too much time and memory (`docs/performance.md`).
 */
export function fetchFor(env: Env, options?: Parameters<typeof senderFor>[1]): Fetch {
  return fetchOver(senderFor(env, options));
}

export function fetchOver(send: Send): Fetch {
  return async (target, init = {}) => {
    const request = await outgoing(target, init);
    const { status, statusText, headers, body } = await send(request);
    if (NO_BODY.includes(status)) body.resume();
    const stream = NO_BODY.includes(status) ? null : Readable.toWeb(body);
    const response = new Response(stream, { status, statusText, headers: headers() });
    return Object.defineProperty(response, "url", { value: request.url.href });
  };
}

/** `Request` knows every form of argument and body. The usual form does without it, since that costs a copy. */
async function outgoing(target: string | URL | Request, init: RequestInit): Promise<Outgoing> {
  const { body = null, method, signal } = init;
  if (!(target instanceof Request) && (body === null || typeof body === "string")) {
    const headers = Object.fromEntries(new Headers(init.headers));
    return { url: new URL(target), method, headers, signal: signal ?? undefined, body: body ?? undefined };
  }
  const request = new Request(target, init);
  return {
    url: new URL(request.url),
    method: request.method,
    headers: Object.fromEntries(request.headers),
    // The copy's own signal stops following the caller's once the copy is collected.
    signal: signal ?? (target instanceof Request ? target.signal : undefined),
    body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
  };
}
