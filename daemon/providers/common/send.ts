import http from "node:http";
import { pipeline, type Readable } from "node:stream";
import type { Env } from "../../../protocol/environment.ts";
import { systemCode } from "../../../protocol/errors.ts";
import { routeTo } from "./route.ts";

const MOST_COPIED = 64 * 1024;

export interface Outgoing {
  url: URL;
  method: string | undefined;
  /** Names are in lower case. */
  headers: Record<string, string>;
  signal: AbortSignal | undefined;
  body: string | Buffer | Buffer[] | undefined;
}

export interface Answer {
  status: number;
  statusText: string | undefined;
  headers(): [name: string, value: string][];
  body: Readable;
}

export type Send = (outgoing: Outgoing) => Promise<Answer>;

/**
 * Sends HTTP requests in one client's environment. No redirect is followed, so a key reaches only its own host. With
 * `mayRepeat`, a request that meets a kept connection just as the server closes it is sent again, which llama.cpp calls
 * for all the time.
 */
export function senderFor(env: Env, { mayRepeat = false } = {}): Send {
  return async ({ url, body, ...given }) => {
    const { request } = url.protocol === "https:" ? await import("node:https") : http;
    const options = { ...given, ...(await routeTo(url, env)) };
    let isAnswered = false;
    const incoming = await new Promise<http.IncomingMessage>(function send(resolve, reject) {
      const sent = request(url, options, resolve);
      finish(sent, body);
      sent.on("error", (error) => {
        const wasClosed = sent.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(systemCode(error) ?? "");
        if (mayRepeat && wasClosed && !isAnswered) send(resolve, reject);
        else reject(error);
      });
    });
    isAnswered = true;
    const isPacked = /^(gzip|deflate)$/.test(incoming.headers["content-encoding"] ?? "");
    return {
      status: incoming.statusCode ?? 500,
      statusText: incoming.statusMessage,
      headers: () =>
        Object.entries(incoming.headersDistinct).flatMap(([name, values = []]) =>
          values.map((value): [string, string] => [name, value]),
        ),
      // A failure of either stream reaches whoever reads the second.
      body: isPacked ? pipeline(incoming, (await import("node:zlib")).createUnzip(), () => {}) : incoming,
    };
  };
}

/** A large body goes in its pieces, since a copy of megabytes for each request would keep V8 collecting. */
function finish(request: http.ClientRequest, body: Outgoing["body"]): void {
  if (!Array.isArray(body)) return void request.end(body);
  const length = body.reduce((sum, piece) => sum + piece.length, 0);
  if (length <= MOST_COPIED) return void request.end(Buffer.concat(body, length));
  request.setHeader("content-length", length).cork();
  for (const piece of body) request.write(piece);
  request.end();
}
