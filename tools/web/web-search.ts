import * as z from "zod";
import { oneLine, plural } from "../../protocol/text.ts";
import { defineTool, type Tool, type ToolContext, ToolError } from "../tool.ts";
import { bodyText, download } from "./download.ts";
import type { WebHost } from "./host.ts";
import type { Hit, SearchEngine } from "./search-engines.ts";

const MOST_HITS = 10;

/** A search needs no approval: the user switched the tool on, and a query goes only to the engine that they chose. */
export function webSearch(engine: SearchEngine): Tool<WebHost> {
  return defineTool({
    name: "web_search",
    description: "Search the web for titles, URLs and snippets. Open a result with read_docs.",
    level: "read",
    input: z.strictObject({ query: z.string().trim().min(1).max(400) }),
    prepare: ({ query }, context: ToolContext<WebHost>) => ({
      summary: `search ${query}`,
      async execute() {
        const headers = { accept: "application/json", ...engine.headers };
        const found = await download(engine.urlFor(query), headers, context, (response) => readHits(response, engine));
        const hits = found.filter(({ url }) => url).slice(0, MOST_HITS);
        return {
          text: hits.map(describe).join("\n\n") || "No results.",
          outcome: plural(hits.length, "result"),
          details: { links: hits.map(({ url, title }) => ({ url, title })) },
        };
      },
    }),
  });
}

/** The body of a failure is never quoted, since it may repeat the key. */
async function readHits(response: Response, engine: SearchEngine): Promise<Hit[]> {
  const { ok, status } = response;
  const advice = status === 429 || status >= 500 ? "Try again later." : engine.advice(status);
  if (!ok) throw new ToolError(`${engine.name} answered ${status}. ${advice}`);
  try {
    return engine.hitsOf(JSON.parse(await bodyText(response)));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    throw new ToolError(`The answer is not ${engine.name}'s JSON. ${advice}`);
  }
}

function describe({ title, url, snippet }: Hit, index: number): string {
  return `${index + 1}. ${oneLine(title, 200)}\n${oneLine(url, 2000)}\n${oneLine(snippet, 600)}`.trimEnd();
}
