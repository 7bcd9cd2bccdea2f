import type { ToolSpec } from "../../../protocol/content/prefix.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import type { AgentProfile } from "../../../protocol/settings/profile.ts";
import type { Transcript } from "../../log/transcript.ts";
import type { FrozenPrefix } from "../../store/prefixes.ts";
import type { Briefing } from "./briefing.ts";
import { SHORT_SYSTEM_PROMPT, SYSTEM_PROMPT } from "./system-prompt.ts";

/** The choices that shape a prefix. Optional ones are left out when unset, so adding one changes no stored recipe. */
export interface Recipe {
  profile: AgentProfile;
  serverSearch?: true;
  searchTool?: true;
  setOutput?: true;
  smallWindow?: true;
  /** The tools that are not offered, because they could not work. */
  idle?: string[];
  /** The turn's own `appendSystemPrompt`. */
  appended?: string;
}

export function buildPrefix(recipe: Recipe, tools: ToolSpec[], briefings: Briefing[]): FrozenPrefix {
  const {
    agent,
    systemPrompt = agent?.systemPrompt ?? (recipe.smallWindow ? SHORT_SYSTEM_PROMPT : SYSTEM_PROMPT),
    appendSystemPrompt,
    describeTools = {},
  } = recipe.profile;
  const sections = briefings.map(({ topic, text }) => text && `# The ${topic}\n${text}`);
  return {
    system: [systemPrompt, appendSystemPrompt, recipe.appended, ...sections].filter(Boolean).join("\n\n"),
    tools: tools.map((tool) => ({ ...tool, description: describeTools[tool.name] ?? tool.description })),
    serverSearch: recipe.serverSearch ?? false,
    recipe: JSON.stringify(recipe),
    told: Object.fromEntries(briefings.map(({ topic, digest }) => [topic, digest])),
    isPortable: true,
  };
}

/** What has changed since the model was last told, as messages to append. The prefix itself never changes for news. */
export function newsOf(briefings: Briefing[], prefix: FrozenPrefix, transcript: Transcript): EventBody[] {
  return briefings
    .filter(({ topic, text, digest }) => {
      const told = transcript.lastDigest(topic) ?? prefix.told[topic];
      return told === undefined ? text !== "" : digest !== told;
    })
    .map(({ topic, text, digest }) => ({
      type: "context.added",
      topic,
      digest,
      text: text
        ? `The ${topic} changed. This replaces what you were told before.\n\n${text}`
        : `The ${topic} no longer apply.`,
    }));
}
