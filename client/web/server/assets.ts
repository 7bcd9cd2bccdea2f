import { readdirSync, readFileSync } from "node:fs";
import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { extname, join } from "node:path";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};
const HASHED = /-[A-Z0-9]{8}\.\w+$/;

/** The built page by file name. It is held in memory: no request names a path, and an upgrade takes no chunk away. */
export type Assets = ReadonlyMap<string, Buffer>;

export function loadAssets(): Assets {
  const folder = join(import.meta.dirname, "web");
  return new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

/** The names of the entry's files, whose hashes cover every chunk. */
export function editionOf(assets: Assets): string {
  return [...assets.keys()].filter((name) => /^main-\w+\.(js|css)$/.test(name)).join();
}

/** The page runs only its own scripts, turns no text into markup, and reaches nothing but its own server. */
export function guardHeaders(origin?: string): OutgoingHttpHeaders {
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self' data: blob:",
    `connect-src ${origin?.replace(/^http/, "ws") ?? "'none'"}`,
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ];
  return {
    "content-security-policy": policy.join("; "),
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "x-dns-prefetch-control": "off",
    "referrer-policy": "no-referrer",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
  };
}

export function sendText(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, { ...guardHeaders(), "content-type": "text/plain; charset=utf-8" }).end(`${text}\n`);
}

/** A path that names no file is one of the page's own routes. */
export function sendAsset(assets: Assets, origin: string, path: string, response: ServerResponse): void {
  const name = extname(path) ? path.slice(1) : "index.html";
  const type = TYPES[extname(name)];
  const packed = takesGzip(response.req) ? assets.get(`${name}.gz`) : undefined;
  const body = packed ?? assets.get(name);
  if (name === "favicon.ico") return void response.writeHead(204, guardHeaders()).end();
  if (!type || !body) return sendText(response, 404, "There is no such file.");
  response.writeHead(200, {
    ...guardHeaders(origin),
    "content-type": type,
    "content-length": body.length,
    vary: "accept-encoding",
    ...(packed && { "content-encoding": "gzip" }),
    ...(HASHED.test(name) && { "cache-control": "private, max-age=31536000, immutable" }),
  });
  response.end(body);
}

function takesGzip({ headers }: IncomingMessage): boolean {
  return /\bgzip\b(?!;q=0(\.0*)?\s*(,|$))/.test(String(headers["accept-encoding"]));
}
