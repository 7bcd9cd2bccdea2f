// What every subject of Gitea's API needs: the client, checked answers, and whole lists.
import { Api } from "gitea-js";
import * as z from "zod";
import { listOf } from "../api/fields.ts";
import type { Connection } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";

/** A server may cap a page at any lower size, without saying so. */
const PAGE_SIZE = 50;
const MOST_PAGES = 100;

export interface Client {
  api: Api<unknown>;
  /** The first two arguments of most requests. The library escapes nothing in a path. */
  at: [owner: string, name: string];
  path: string;
  me(): Promise<string>;
}

export type Reply = Promise<{ data: unknown; headers: Headers }>;

/** Gitea leaves out a user who was deleted. */
export const login = z
  .object({ login: z.string() })
  .nullish()
  .transform((user) => user?.login ?? "");

export const labelNames = listOf(z.object({ name: z.string() }).transform(({ name }) => name));

export function clientFor({ apiURL, path, fetch }: Connection): Client {
  const [owner = "", name = ""] = path.split("/").slice(-2).map(encodeURIComponent);
  const api = new Api({ baseUrl: apiURL, customFetch: fetch, baseApiParams: { format: "json" } });
  const me = async (): Promise<string> =>
    (await read(z.object({ login: z.string() }), api.user.userGetCurrent())).login;
  return { api, at: [owner, name], path: `${decodeURIComponent(owner)}/${decodeURIComponent(name)}`, me };
}

export async function read<Value>(schema: z.ZodType<Value>, reply: Reply): Promise<Value> {
  const answer = await reply;
  // The library turns what is no JSON into null, which must not pass for an empty list.
  const isJson = !("error" in answer && answer.error);
  const parsed = schema.safeParse(answer.data);
  if (isJson && parsed.success) return parsed.data;
  const fault = isJson ? `has no valid ${parsed.error?.issues[0]?.path.join(".") || "content"}` : "is no JSON";
  throw new ForgeError(
    "unsure",
    `Gitea's answer ${fault}. Check the apiURL in the setting forges: it ends in /api/v1.`,
  );
}

export async function totalIn(reply: Reply): Promise<number | undefined> {
  const total = (await reply).headers.get("x-total-count");
  return total && /^\d+$/.test(total) ? Number(total) : undefined;
}

/**
 * The first `limit` items, or all. It reads until a page brings nothing new, since a short page need not be the last,
 * and some lists count only the page at hand.
 */
export async function readPages<Item extends { id: unknown }>(
  schema: z.ZodType<Item[]>,
  request: (paging: { page: number; limit: number }) => Reply,
  limit = Infinity,
): Promise<{ items: Item[]; total?: number }> {
  const items = new Map<unknown, Item>();
  let total: number | undefined;
  for (let page = 1; page <= MOST_PAGES; page++) {
    const reply = request({ page, limit: Math.min(PAGE_SIZE, limit) });
    const before = items.size;
    for (const item of await read(schema, reply)) items.set(item.id, item);
    total ??= await totalIn(reply);
    if (items.size === before || items.size >= limit) return { items: [...items.values()].slice(0, limit), total };
  }
  throw new ForgeError(
    "unsupported",
    `This list has over ${MOST_PAGES} pages, which is too many. Open it in a browser.`,
  );
}

export function isSame(name: string, other: string): boolean {
  return name.toLowerCase() === other.toLowerCase();
}
