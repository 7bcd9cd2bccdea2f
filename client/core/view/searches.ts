import type { Block, JsonObject } from "../../../protocol/content/content.ts";
import { answeredCallId, serverCallId } from "../../../protocol/content/server-search.ts";
import type { Search, SessionView } from "./view.ts";

/** The provider's searches that ended in this reply. A result may come a reply later than its query. */
export function endedSearches(open: SessionView["searches"], blocks: Block[]): Search[] {
  return blocks.flatMap((block): Search[] => {
    const id = serverCallId(block);
    const asked = (block.native?.input as JsonObject | undefined)?.query;
    if (id && typeof asked === "string") open.set(id, asked);
    if (block.native?.type !== "web_search_tool_result") return [];
    const query = open.get(answeredCallId(block));
    open.delete(answeredCallId(block));
    const { content } = block.native;
    if (Array.isArray(content)) return [{ query, results: content.length }];
    return [{ query, error: String((content as JsonObject | null)?.error_code) }];
  });
}
