// Gitbeaker on Hearth's transport, with the paging and the validation that every read shares.
import { Gitlab } from "@gitbeaker/core";
import { createRequesterFn, type FormattedResponse, type RequestOptions } from "@gitbeaker/requester-utils";
import * as z from "zod";
import { listOf, text } from "../api/fields.ts";
import type { Connection, Page } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";

const PAGE_SIZE = 100;
const MOST_ITEMS = 5000;

/** A user who was deleted may be null. */
export const login = z
  .object({ username: z.string() })
  .nullish()
  .transform((user) => user?.username ?? "ghost");
export const logins = listOf(login);
export const withId = z.object({ id: z.number() });
export const withIid = z.object({ iid: z.number() });

/** Without a token GitLab leaves the settings out. */
const Project = z.object({
  id: z.number(),
  web_url: z.string(),
  default_branch: text,
  merge_method: text,
  squash_option: text,
  ci_config_path: text,
  builds_access_level: text,
  auto_devops_enabled: z.boolean().nullish(),
});

export interface Client {
  api: Gitlab;
  path: string;
  project(): Promise<z.output<typeof Project>>;
}

export function clientFor({ apiURL, path, fetch }: Connection): Client {
  const send = async (endpoint: string, options: RequestOptions = {}): Promise<FormattedResponse> => {
    const { prefixUrl = "", searchParams, method, headers, body } = options;
    // Gitbeaker's own base is `/api/v4/` on the empty host. Some resources add to it.
    const route = `${prefixUrl.replace("/api/v4", "")}/${endpoint}`.replace(/^\/+/, "");
    const response = await fetch(`${apiURL}/${route}${searchParams ? `?${searchParams}` : ""}`, {
      method,
      headers,
      body,
    });
    const content = await response.text();
    return {
      status: response.status,
      headers: Object.fromEntries(response.headers),
      body:
        route.endsWith("/trace") && !response.headers.get("content-type")?.includes("html") ? content : jsonOf(content),
    };
  };
  const requesterFn = createRequesterFn(async (_, options) => options, send);
  const api = new Gitlab({ host: "", requesterFn, queryTimeout: null, rateLimits: {} });
  return { api, path, project: () => read(Project, api.Projects.show(path)) };
}

function jsonOf(content: string): FormattedResponse["body"] {
  try {
    return JSON.parse(content);
  } catch {
    throw new ForgeError(
      "unsure",
      "GitLab's answer is not JSON. Check the `apiURL` of this host in the setting `forges`.",
    );
  }
}

export async function read<Value>(schema: z.ZodType<Value>, answer: unknown): Promise<Value> {
  const { data, error } = schema.safeParse(await answer);
  if (!error) return data;
  const [issue] = error.issues;
  throw new ForgeError("unsure", `GitLab's answer has an unknown form (${issue?.path.join(".")}: ${issue?.message}).`);
}

type PageReader = (paging: { page: number; perPage: number; showExpanded: true }) => Promise<unknown>;

/** GitLab leaves the total out above 10,000 items and on some routes, so a full page with no total is never the last. */
export async function firstOf<Item>(limit: number, item: z.ZodType<Item>, readPage: PageReader): Promise<Page<Item>> {
  const count = z.number().optional().catch(undefined);
  const schema = z.object({ data: z.array(item), paginationInfo: z.object({ total: count, next: count }) });
  const perPage = Math.min(limit, PAGE_SIZE);
  const items: Item[] = [];
  for (let page = 1; ; page++) {
    const { data, paginationInfo } = await read(schema, readPage({ page, perPage, showExpanded: true }));
    const { total, next } = paginationInfo;
    items.push(...data);
    // GitLab drops what the token may not see after it has cut the page, so a short page need not be the last either.
    const hasMore = next !== undefined || (total === undefined ? data.length >= perPage : page * perPage < total);
    if (!hasMore) return { items: items.slice(0, limit), total: items.length };
    if (items.length >= limit || page * perPage >= MOST_ITEMS) return { items: items.slice(0, limit), total };
  }
}

export async function allOf<Item>(item: z.ZodType<Item>, readPage: PageReader): Promise<Item[]> {
  const { items, total } = await firstOf(MOST_ITEMS, item, readPage);
  if (items.length === total) return items;
  throw new ForgeError(
    "unsupported",
    `GitLab has more than ${MOST_ITEMS} items in this list, which is too many to read.`,
  );
}
