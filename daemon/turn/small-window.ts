import type { AgentTool } from "../agent/tools/agent-tool.ts";
import { isToolName } from "../agent/tools/toolbox.ts";
import { TurnStopped } from "../log/ending.ts";
import { BYTES_PER_TOKEN } from "../providers/common/tokens.ts";

/** Up to this many tokens, the usual prompt and tools would take a quarter of the window or more. */
export const SMALL_WINDOW = 16_384;
/** The short prompt and the few tools take about 1,000 tokens, and one round of work the rest. */
const LEAST_WINDOW = 4096;
/** The share of the window that one tool result may take. */
const RESULT_SHARE = 0.25;

const FEW_TOOLS = ["read_file", "list_dir", "grep", "edit_file", "write_file", "bash", "recall"];
/** These are there only because the user or a program asked for them. */
const ASKED_FOR = ["web_search", "set_output"];

export function requireRoom(model: string, window: number | undefined, toWiden: string | undefined): void {
  if (window === undefined || window >= LEAST_WINDOW) return;
  throw new TurnStopped(
    `The window of ${model} is ${window} tokens, which cannot hold even the short prompt, a few tools and one round ` +
      `of work. Hearth needs ${LEAST_WINDOW}, and works well from 32768. ` +
      (toWiden ?? "Raise contextWindow, or choose a model with a larger window."),
  );
}

/** The tools that are worth their room. `alsoKept` are those that the user has set something up for. */
export function fewOf(tools: ReadonlyMap<string, AgentTool>, alsoKept: string[]): Map<string, AgentTool> {
  const kept = [...FEW_TOOLS, ...ASKED_FOR, ...alsoKept];
  return new Map([...tools].filter(([name]) => kept.includes(name) || !isToolName(name)));
}

/** In characters. Without a small window there is no limit beyond the usual one. */
export function resultRoom(window: number | undefined): number {
  return Math.floor((window ?? Infinity) * RESULT_SHARE * BYTES_PER_TOKEN);
}
