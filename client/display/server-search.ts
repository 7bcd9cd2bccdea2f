import type { Block, JsonObject } from "../../protocol/content/content.ts";
import { answeredCallId, citedUrls, serverCallId } from "../../protocol/content/server-search.ts";
import { plural } from "../../protocol/text.ts";
import { toolLine } from "./format.ts";
import { printableLine } from "./printable.ts";
import type { Style } from "./style.ts";

/** Shows the searches that the provider ran like any other call. A result may come a reply later than its query. */
export class ServerSearches {
  private readonly queries = new Map<string | undefined, unknown>();

  /** A line for each search that ended in this reply, and one for each page that it cites. */
  lines(blocks: Block[], style: Style): string[] {
    const searches = blocks.flatMap((block) => {
      const id = serverCallId(block);
      if (id) this.queries.set(id, (block.native?.input as JsonObject | undefined)?.query);
      if (block.native?.type !== "web_search_tool_result") return [];
      const { content } = block.native;
      const ok = Array.isArray(content);
      const outcome = ok ? plural(content.length, "result") : `failed: ${(content as JsonObject | null)?.error_code}`;
      const summary = `search ${this.queries.get(answeredCallId(block)) ?? "the web"}`;
      return toolLine({ ok, summary, outcome, ms: 0 }, style);
    });
    const sources = [...new Set(blocks.flatMap(citedUrls))];
    return [...searches, ...sources.map((url) => style.dim(`Source: ${printableLine(url)}`))];
  }
}
