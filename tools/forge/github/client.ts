// Octokit on a connection. Every answer is checked against the fields that its reader uses.
import { Octokit } from "@octokit/core";
import { composePaginateRest } from "@octokit/plugin-paginate-rest";
import * as z from "zod";
import { oneLine } from "../../../protocol/text.ts";
import { listOf, text } from "../api/fields.ts";
import type { Connection } from "../api/forge.ts";
import { type Failure, ForgeError, forgeErrorIn } from "../api/forge-error.ts";

const PAGE_SIZE = 100;
const MOST_PAGES = 50;

type Fields = Record<string, unknown>;

export const optionalText = text.transform((value) => value || undefined);
/** A deleted account comes as null, and GitHub shows it as `ghost`. */
export const login = z
  .object({ login: z.string().optional() })
  .nullish()
  .transform((user) => user?.login ?? "ghost");
export const logins = listOf(login);
export const labelNames = z.array(z.union([z.string(), z.object({ name: text }).transform(({ name }) => name)]));

export const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
export interface Nodes<Item> {
  nodes: Item[];
  pageInfo: z.infer<typeof pageInfo>;
}

const graphAnswer = z.object({
  data: z.unknown().optional(),
  errors: z.array(z.object({ type: text, message: text })).default([]),
});
const GRAPH_FAILURES: Record<string, Failure> = {
  FORBIDDEN: "forbidden",
  INSUFFICIENT_SCOPES: "forbidden",
  NOT_FOUND: "notFound",
  UNPROCESSABLE: "refused",
};

/** A route such as `GET pulls/{number}` lies under the repository, and one such as `GET /user` does not. */
export class Client {
  readonly owner: string;
  readonly name: string;
  private readonly host: string;
  private readonly octokit: Octokit;

  constructor(readonly connection: Connection) {
    [this.owner = "", this.name = ""] = connection.path.split("/");
    this.host = new URL(connection.apiURL).host;
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    this.octokit = new Octokit({ baseUrl: connection.apiURL, log, request: { fetch: connection.fetch, log } });
  }

  async call<Value>(route: string, fields: Fields, schema: z.ZodType<Value>): Promise<Value> {
    const { data } = await this.octokit.request(this.whole(route), fields).catch(unwrap);
    return this.parse(schema, data);
  }

  /** A whole list. `key` names it where it comes beside a `total_count`. */
  async list<Item>(route: string, fields: Fields, item: z.ZodType<Item>, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    for await (const page of this.pages(route, fields, item, key)) items.push(...page);
    return items;
  }

  async *pages<Item>(route: string, fields: Fields, item: z.ZodType<Item>, key?: string): AsyncGenerator<Item[]> {
    const seen = new Set<unknown>();
    let [count, total, lastSize] = [0, 0, PAGE_SIZE];
    try {
      // A full page that is unchanged comes from the cache, without the link to a page that has begun since.
      while (lastSize === PAGE_SIZE) {
        const paging = { per_page: PAGE_SIZE, ...(count > 0 && { page: count + 1 }) };
        const answers = composePaginateRest.iterator(this.octokit, this.whole(route), { ...fields, ...paging });
        for await (const { data } of answers) {
          if (++count > MOST_PAGES) throw this.tooLong();
          const page = this.parse(z.array(z.unknown()), key && !Array.isArray(data) ? Object(data)[key] : data);
          total = Math.max(total, Object(data).total_count ?? 0);
          lastSize = page.length;
          // An item that is added meanwhile pushes another onto two pages.
          const fresh = page.filter((each) => !seen.has(identityOf(each)));
          for (const each of fresh) seen.add(identityOf(each));
          yield this.parse(z.array(item), fresh);
        }
      }
    } catch (error) {
      const isGone = count > 0 && forgeErrorIn(error)?.failure === "notFound";
      if (isGone) throw new ForgeError("unsure", `${this.host} gave only a part of a list. Try again.`);
      unwrap(error);
    }
    if (seen.size < total)
      throw new ForgeError("unsure", `${this.host} gave only ${seen.size} of the ${total} items of a list. Try again.`);
  }

  /** GraphQL reports a failure with the status 200, which the transport lets pass. */
  async graph<Value>(query: string, variables: Fields, schema: z.ZodType<Value>): Promise<Value> {
    const url = `${this.connection.apiURL.replace(/\/api\/v3$/, "/api")}/graphql`;
    const answer = await this.octokit.request(`POST ${url}`, { data: { query, variables } }).catch(unwrap);
    const { data, errors } = this.parse(graphAnswer, answer.data);
    const [first] = errors;
    if (!first) return this.parse(schema, data);
    if (errors.some(({ type }) => type.startsWith("RATE_LIMIT"))) {
      const retryAt = Number(answer.headers["x-ratelimit-reset"]) * 1000 || Date.now() + 60_000;
      const minutes = Math.max(1, Math.ceil((retryAt - Date.now()) / 60_000));
      const message = `The rate limit of ${this.host} is reached. Try again in ${minutes} min.`;
      throw new ForgeError("rateLimit", message, { retryAt });
    }
    const failure = GRAPH_FAILURES[first.type] ?? "unsure";
    const said = oneLine(first.message, 400).replace(/\.?$/, ".");
    const advice = failure === "forbidden" ? " The token may lack a scope or a right." : "";
    throw new ForgeError(failure, `${this.host} answered: ${said}${advice}`);
  }

  /** A whole GraphQL connection. */
  async nodes<Item>(pageAfter: (cursor: string | null) => Promise<Nodes<Item>>): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | null = null;
    for (let count = 0; count < MOST_PAGES; count++) {
      const page: Nodes<Item> = await pageAfter(cursor);
      items.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) return items;
      cursor = page.pageInfo.endCursor;
    }
    throw this.tooLong();
  }

  /** The path of a route under the repository. */
  get root(): string {
    return `/repos/${encodeURIComponent(this.owner)}/${encodeURIComponent(this.name)}`;
  }

  private whole(route: string): string {
    return route.replace(/ (?!\/)/, () => ` ${this.root}/`);
  }

  private parse<Value>(schema: z.ZodType<Value>, data: unknown): Value {
    const parsed = schema.safeParse(data);
    if (parsed.success) return parsed.data;
    const fault = oneLine(z.prettifyError(parsed.error), 200);
    throw new ForgeError("unsure", `The answer of ${this.host} is not what GitHub's API gives: ${fault}`);
  }

  private tooLong(): ForgeError {
    return new ForgeError(
      "unsupported",
      `A list on ${this.host} has over ${MOST_PAGES} pages, too many to read whole.`,
    );
  }
}

function identityOf(item: unknown): unknown {
  return Object(item).id ?? item;
}

function unwrap(error: unknown): never {
  throw forgeErrorIn(error) ?? error;
}
