import * as z from "zod";
import type { Settings } from "../../protocol/settings/settings.ts";

const BRAVE_URL = "https://api.search.brave.com/res/v1/web/search";

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

export interface SearchEngine {
  name: string;
  headers: Record<string, string>;
  urlFor(query: string): URL;
  /** Throws if the answer is not this engine's, or is a failure. */
  hitsOf(answer: unknown): Hit[];
  /** What to do about an HTTP status. */
  advice(status: number): string;
}

export function configuredEngine({ searxngURL, braveKey, braveURL = BRAVE_URL }: Settings): SearchEngine | undefined {
  if (searxngURL) return searxng(searxngURL);
  return braveKey ? brave(braveURL, braveKey) : undefined;
}

const text = z.string().catch("");

function searxng(base: string): SearchEngine {
  const Answer = z.object({
    results: z.array(z.object({ title: text, url: text, content: text })),
    unresponsive_engines: z.array(z.array(z.unknown())).catch([]),
  });
  return {
    name: "SearXNG",
    headers: {},
    urlFor(q) {
      const url = withQuery(base, { q, format: "json" });
      url.pathname = url.pathname.replace(/(\/search)?\/?$/, "/search");
      return url;
    },
    hitsOf(answer) {
      const { results, unresponsive_engines: failed } = Answer.parse(answer);
      if (results.length === 0 && failed.length > 0) {
        throw new Error(`no results, and these engines failed: ${failed.map((each) => each.join(": ")).join(", ")}`);
      }
      return results.map(({ title, url, content }) => ({ title, url, snippet: content }));
    },
    advice: (status) => (status === 403 ? "Add json to search.formats in its settings.yml." : "Check searxngURL."),
  };
}

function brave(endpoint: string, key: string): SearchEngine {
  const Answer = z.object({
    type: z.literal("search"),
    web: z.object({ results: z.array(z.object({ title: text, url: text, description: text })) }).nullish(),
  });
  return {
    name: "Brave",
    headers: { "x-subscription-token": key },
    urlFor: (q) => withQuery(endpoint, { q, text_decorations: "false" }),
    hitsOf: (answer) =>
      (Answer.parse(answer).web?.results ?? []).map(({ title, url, description }) => ({
        title,
        url,
        snippet: description,
      })),
    advice: () => "Check braveKey and its plan.",
  };
}

function withQuery(address: string, query: Record<string, string>): URL {
  const url = new URL(address);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  return url;
}
