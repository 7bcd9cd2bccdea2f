// What is the same on each of GitHub's routes: the token, pages, ETags, and the check against the description.
import { hash } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { text } from "node:stream/consumers";
import type { Json } from "../../support/script.ts";
import { operationOf, runGraph } from "./github-description.ts";

export const TOKEN = "ghp_dummy";

/** A route throws this for any answer but its usual one. */
export class Reply {
  constructor(
    readonly status: number,
    readonly body?: Json,
    readonly headers: Record<string, string> = {},
  ) {}
}

export function refuse(status: number, message = "Not Found"): never {
  throw new Reply(status, { message });
}

/** A list that comes in pages, each of which `wrap` makes into a body. */
export class Paged {
  constructor(
    readonly items: Json[],
    readonly wrap = (page: Json[]): Json => page,
  ) {}
}

/** By method and path as the description has them, with `~` for `/repos/{owner}/{repo}`. */
export type Routes = Record<string, (parameters: Json, body: Json) => Json>;

async function listen(server: Server): Promise<string> {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return `127.0.0.1:${server.address().port}`;
}

export class GitHubServer {
  host = "";
  apiURL = "";
  /** GitHub keeps logs on another host. */
  storageURL = "";
  readonly logs = new Map<string, string>();
  readonly requests: { method: string; url: string; status: number; hasToken: boolean }[] = [];
  /** The most items on a page, whatever is asked for. */
  pageSize = 100;
  /** What this gives is the answer, unchecked. */
  intercept?: (url: URL) => Reply | false | undefined;
  readonly #faults: string[] = [];
  readonly #servers: Server[] = [];

  /** An Enterprise Server has REST under `/api/v3`, and GraphQL beside that. */
  async start(routes: Routes, graphRoot: Json, isEnterprise: boolean): Promise<void> {
    const table = Object.entries(routes).map(([route, handle]) => {
      const [method, template] = route.replace("~", "/repos/{owner}/{repo}").split(" ");
      return { method, handle, ...operationOf(method, template) };
    });
    const prefix = isEnterprise ? "/api/v3" : "";
    const answer = (request: IncomingMessage, url: URL, body: Json): Reply => {
      const { method, headers } = request;
      const isGraph = method === "POST" && url.pathname === (isEnterprise ? "/api/graphql" : "/graphql");
      if (headers.authorization !== `Bearer ${TOKEN}`)
        return new Reply(401, { message: headers.authorization ? "Bad credentials" : "Requires authentication" });
      if (isGraph) return new Reply(200, runGraph(body.query, body.variables, graphRoot));
      const path = url.pathname.slice(prefix.length).replace("/repositories/1/", "/repos/dev/app/");
      const route = table.find((each) => each.method === method && each.pattern.test(path));
      if (!route || !url.pathname.startsWith(prefix)) throw new Error("the mock has no such route");
      const inPath = Object.entries(route.pattern.exec(path).groups ?? {}).map(([key, part]) => [
        key,
        decodeURIComponent(part),
      ]);
      const parameters = route.checkRequest(Object.fromEntries([...inPath, ...url.searchParams]), body);
      let reply: Reply;
      try {
        if (parameters.repo && `${parameters.owner}/${parameters.repo}` !== "dev/app") refuse(404);
        const got = route.handle(parameters, body);
        reply =
          got instanceof Paged ? this.#pageOf(got, url, parameters) : new Reply(method === "POST" ? 201 : 200, got);
      } catch (error) {
        if (!(error instanceof Reply)) throw error;
        reply = error;
      }
      return new Reply(reply.status, route.checkReply(reply.status, reply.body), reply.headers);
    };

    const api = createServer(async (request, response) => {
      const url = new URL(request.url, `http://${this.host}`);
      const sent = await text(request).catch(() => "");
      let reply: Reply;
      try {
        reply = this.intercept?.(url) || answer(request, url, sent ? JSON.parse(sent) : undefined);
      } catch (error) {
        this.#faults.push(`${request.method} ${request.url}: ${error.message}`);
        reply = new Reply(500, { message: this.#faults.at(-1) });
      }
      const body = JSON.stringify(reply.body) ?? "";
      const etag = request.method === "GET" && reply.status === 200 && `W/"${hash("sha1", body)}"`;
      if (etag === request.headers["if-none-match"]) response.writeHead(304, { etag }).end();
      else
        response
          .writeHead(reply.status, {
            "content-type": "application/json; charset=utf-8",
            ...(etag && { etag }),
            ...reply.headers,
          })
          .end(body);
      this.#note(request, response.statusCode);
    });
    const storage = createServer((request, response) => {
      if (request.headers.authorization) this.#faults.push("The token reached the host of the logs");
      response.writeHead(200, { "content-type": "text/plain" }).end(this.logs.get(request.url));
      this.#note(request, 200);
    });
    this.#servers.push(api, storage);
    this.host = await listen(api);
    this.apiURL = `http://${this.host}${prefix}`;
    this.storageURL = `http://${await listen(storage)}`;
  }

  /** A GraphQL connection. */
  connection(items: Json[], { first, after }: Json): Json {
    const end = Number(after ?? 0) + Math.min(first, this.pageSize);
    const page = () =>
      first >= 1 && first <= 100 ? items.slice(Number(after ?? 0), end) : new Error("first must be 1 to 100");
    return {
      totalCount: items.length,
      nodes: page,
      pageInfo: { hasNextPage: end < items.length, endCursor: `${end}` },
    };
  }

  /** It throws if anything did not match the descriptions. */
  close(): void {
    for (const server of this.#servers) server.close().closeAllConnections();
    if (this.#faults.length > 0) throw new Error(`Not as GitHub describes it:\n${this.#faults.join("\n")}`);
  }

  #note({ method, url, headers }: IncomingMessage, status: number): void {
    this.requests.push({ method, url, status, hasToken: "authorization" in headers });
  }

  /** GitHub's links name the repository by its id. */
  #pageOf({ items, wrap }: Paged, url: URL, { page = 1, per_page: asked = 30 }: Json): Reply {
    const size = Math.min(asked, this.pageSize);
    const last = Math.ceil(items.length / size);
    const linkTo = (number: number, relation: string): string => {
      const target = new URL(url.href.replace("/repos/dev/app/", "/repositories/1/"));
      target.searchParams.set("page", String(number));
      return `<${target}>; rel="${relation}"`;
    };
    const link = [page > 1 && linkTo(page - 1, "prev"), page < last && [linkTo(page + 1, "next"), linkTo(last, "last")]]
      .flat()
      .filter(Boolean)
      .join(", ");
    return new Reply(200, wrap(items.slice((page - 1) * size, page * size)), link ? { link } : {});
  }
}
