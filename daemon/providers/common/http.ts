import { readFileSync } from "node:fs";
import http from "node:http";
import { Readable } from "node:stream";
import type { ConnectionOptions } from "node:tls";
import type { Env } from "../../../protocol/environment.ts";
import { systemCode } from "../../../protocol/errors.ts";
import { bareHost, proxyFor } from "./proxy.ts";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

type Route = { agent: http.Agent } & Pick<ConnectionOptions, "secureContext" | "checkServerIdentity">;

const routes = new Map<string, Route>();

const NO_BODY = [101, 204, 205, 304];

/**
 * `fetch` for one client's environment. Node's own takes its proxy and certificates from the daemon's environment,
 * and gives up on headers after five minutes; undici's costs too much time and memory (`docs/performance.md`). This one
 * follows no redirect, so a key reaches only its own host. With `mayRepeat`, a request that meets a kept connection
 * just as the server closes it is sent again, which llama.cpp calls for all the time.
 */
export function fetchFor(env: Env, { mayRepeat = false } = {}): Fetch {
  return async (target, init = {}) => {
    const { url, body, ...given } = await outgoing(target, init);
    const { request } = url.protocol === "https:" ? await import("node:https") : http;
    const options = { ...given, headers: Object.fromEntries(given.headers), ...(await routeTo(url, env)) };
    let isAnswered = false;
    const incoming = await new Promise<http.IncomingMessage>(function send(resolve, reject) {
      const sent = request(url, options, resolve).end(body);
      sent.on("error", (error) => {
        const wasClosed = sent.reusedSocket && /^(ECONNRESET|EPIPE)$/.test(systemCode(error) ?? "");
        if (mayRepeat && wasClosed && !isAnswered) send(resolve, reject);
        else reject(error);
      });
    });
    isAnswered = true;
    const { statusCode: status = 500, statusMessage: statusText, headersDistinct } = incoming;
    const headers = Object.entries(headersDistinct).flatMap(([name, values = []]) =>
      values.map((each) => [name, each]),
    );
    if (NO_BODY.includes(status)) incoming.resume();
    const response = new Response(NO_BODY.includes(status) ? null : decoded(incoming), { status, statusText, headers });
    return Object.defineProperty(response, "url", { value: url.href });
  };
}

interface Outgoing {
  url: URL;
  method: string | undefined;
  headers: Headers;
  signal: AbortSignal | undefined;
  body: string | Buffer | undefined;
}

/** `Request` knows every form of argument and body. The usual form does without it, since that costs a copy. */
async function outgoing(target: string | URL | Request, init: RequestInit): Promise<Outgoing> {
  const { body = null, method, signal } = init;
  if (!(target instanceof Request) && (body === null || typeof body === "string")) {
    const headers = new Headers(init.headers);
    return { url: new URL(target), method, headers, signal: signal ?? undefined, body: body ?? undefined };
  }
  const request = new Request(target, init);
  return {
    url: new URL(request.url),
    method: request.method,
    headers: request.headers,
    // The copy's own signal stops following the caller's once the copy is collected.
    signal: signal ?? (target instanceof Request ? target.signal : undefined),
    body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
  };
}

function decoded(incoming: http.IncomingMessage): ReadableStream {
  const body = Readable.toWeb(incoming);
  const encoding = incoming.headers["content-encoding"];
  return encoding === "gzip" || encoding === "deflate" ? body.pipeThrough(new DecompressionStream(encoding)) : body;
}

async function routeTo(url: URL, env: Env): Promise<Route> {
  const certificates = env.NODE_EXTRA_CA_CERTS;
  const proxy = proxyFor(url, env);
  const key = JSON.stringify([url.origin, proxy, certificates]);
  const route = routes.get(key) ?? (await createRoute(url, proxy, certificates));
  routes.set(key, route);
  return route;
}

async function createRoute(url: URL, proxy: URL | undefined, certificates: string | undefined): Promise<Route> {
  if (url.protocol === "http:" && !proxy) return { agent: new http.Agent({ keepAlive: true }) };
  const [https, tls] = await Promise.all([import("node:https"), import("node:tls")]);
  const ca = certificates ? [...tls.rootCertificates, readFileSync(certificates, "utf8")] : undefined;
  // An agent's options are for its own hop. Inside a proxy's tunnel the request's apply, so both get the certificates.
  const secureContext = tls.createSecureContext({ ca });
  const options = { keepAlive: true, secureContext };
  if (!proxy) return { agent: new https.Agent(options) };
  if (url.protocol === "http:") {
    const { HttpProxyAgent } = (await import("http-proxy-agent")).default;
    return { agent: new HttpProxyAgent(proxy, options) };
  }
  const { HttpsProxyAgent } = (await import("https-proxy-agent")).default;
  return {
    agent: new HttpsProxyAgent(proxy, options),
    secureContext,
    // For a numeric address, the agent would check the certificate against "localhost".
    checkServerIdentity: (_name, certificate) => tls.checkServerIdentity(bareHost(url), certificate),
  };
}
