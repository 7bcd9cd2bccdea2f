// The HTTP side of the GitLab mock: its sub-path, tokens, paging headers and ETags.
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export const TOKEN = "glpat-dummy";
const API = "/gitlab/api/v4/";

/** The query and the JSON body, which GitLab treats alike. */
export type Params = Record<string, string | undefined>;
/** By `METHOD path`, where each `:` stands for one segment. An array is paged, and a string goes as plain text. */
export type Routes = Record<string, (params: Params, ...segments: string[]) => unknown>;

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function found<Value>(value: Value | undefined, what: string): Value {
  if (value === undefined) throw new Refusal(404, `404 ${what} Not Found`);
  return value;
}

export class GitLabServer {
  readonly routes: Routes = {};
  /** As `METHOD path?query`. */
  readonly requests: string[] = [];
  /** False is GitLab's way with more than 10,000 items. */
  countsItems = true;
  readonly #faults: string[] = [];
  readonly #http = createServer(async (request, response) => {
    try {
      this.#answer(request, await text(request), response);
    } catch (error) {
      if (!(error instanceof Refusal)) this.#faults.push(`${request.method} ${request.url}: ${error}`);
      response.writeHead(error instanceof Refusal ? error.status : 500, { "content-type": "application/json" });
      response.end(JSON.stringify({ message: (error as Error).message }));
    }
  });

  /** Gives the host with its port. */
  async listen(): Promise<string> {
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    return `127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    this.#http.closeAllConnections();
    await once(this.#http.close(), "close");
    if (this.#faults.length > 0) throw new Error(`The GitLab mock could not serve:\n${this.#faults.join("\n")}`);
  }

  #answer({ method, url: target, headers }: IncomingMessage, body: string, response: ServerResponse): void {
    const url = new URL(`http://${headers.host}${target}`);
    if (!url.pathname.startsWith(API)) throw new Error("outside the API");
    if (headers["private-token"]) throw new Error("a second token");
    const line = `${method} ${url.pathname.slice(API.length)}`;
    this.requests.push(line + url.search);
    if (headers.authorization !== `Bearer ${TOKEN}`) throw new Refusal(401, "401 Unauthorized");
    const sent = headers["content-type"] === "application/json" ? Object.entries(JSON.parse(body)) : [];
    const params = Object.fromEntries([...url.searchParams, ...sent].map(([name, value]) => [name, String(value)]));

    for (const [route, serve] of Object.entries(this.routes)) {
      const match = new RegExp(`^${route.replaceAll(":", "([^/]+)")}$`).exec(line);
      if (!match) continue;
      const whole = serve(params, ...match.slice(1).map(decodeURIComponent));
      const value = Array.isArray(whole) ? this.#pageOf(whole, url, response) : whole;
      const content = typeof value === "string" ? value : JSON.stringify(value);
      const etag = `W/"${hash("md5", content)}"`;
      const status = method === "POST" ? 201 : method === "GET" && headers["if-none-match"] === etag ? 304 : 200;
      response.writeHead(status, {
        etag,
        "content-type": typeof value === "string" ? "text/plain" : "application/json",
      });
      response.end(status === 304 ? undefined : content);
      return;
    }
    throw new Error("unknown route");
  }

  #pageOf(items: unknown[], url: URL, response: ServerResponse): unknown[] {
    const page = Number(url.searchParams.get("page") ?? 1);
    const size = Math.min(Number(url.searchParams.get("per_page") ?? 20), 100);
    const pages = Math.max(1, Math.ceil(items.length / size));
    const link = (to: number, rel: string): string => {
      url.searchParams.set("page", String(to));
      return `<${url}>; rel="${rel}"`;
    };
    const headers = {
      "x-page": page,
      "x-per-page": size,
      "x-prev-page": page > 1 ? page - 1 : "",
      "x-next-page": page < pages ? page + 1 : "",
      link: [...(page < pages ? [link(page + 1, "next")] : []), link(1, "first")].join(", "),
      ...(this.countsItems && { "x-total": items.length, "x-total-pages": pages }),
    };
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    return items.slice((page - 1) * size, page * size);
  }
}
