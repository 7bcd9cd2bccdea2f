import type { Settings } from "../../protocol/settings/settings.ts";
import { configuredEngine } from "../../tools/web/search-engines.ts";
import { webSearch } from "../../tools/web/web-search.ts";
import type { Recipe } from "../agent/prompt/prefix.ts";
import type { AgentTool } from "../agent/tools/agent-tool.ts";
import { type Endpoint, hasServerTools } from "../providers/common/provider.ts";

const NO_ENGINE =
  "Web search is on, but this provider has none of its own. Give Hearth an engine: " +
  "`hearth config set searxngURL URL` or `hearth config set braveKey KEY`.";

export interface Search {
  recipe: Pick<Recipe, "serverSearch" | "searchTool">;
  tools: AgentTool[];
  warnings: string[];
}

/** How a turn searches the web: on Anthropic's servers, with the user's own engine, or not at all. */
export function searchFor(settings: Settings, { profile }: Endpoint): Search {
  const off: Search = { recipe: {}, tools: [], warnings: [] };
  if (!settings.webSearch) return off;
  if (hasServerTools(profile)) return { ...off, recipe: { serverSearch: true } };
  const engine = configuredEngine(settings);
  if (!engine) return { ...off, warnings: [NO_ENGINE] };
  return { ...off, recipe: { searchTool: true }, tools: [webSearch(engine)] };
}
