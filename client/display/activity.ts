import type { Activity, SessionView } from "../core/view/view.ts";
import { tokens } from "./format.ts";
import { checkingLine } from "./lasting.ts";

const PHASES = {
  compacting: "Summarising the conversation",
  asking: "Waiting for an answer",
  thinking: "Thinking",
  text: "Writing",
};

/** What the turn under way is busy with. The text is not yet safe for a terminal. */
export function waitedFor({ activity, calls }: SessionView, model: string): string {
  const { phase, retryAt = 0, incoming, check } = activity;
  const retryIn = Math.ceil((retryAt - Date.now()) / 1000);
  if (retryIn > 0) return `Retrying in ${retryIn}s`;
  if (phase) return phase === "tool_input" ? receiving(incoming) : PHASES[phase];
  if (check) return checkingLine(check);
  const open = [...calls.values()];
  const running = open.flatMap(({ start }) => start?.summary ?? []).join(", ");
  return running || (open[0] ? `Preparing ${open[0].tool}` : `Waiting for ${model}`);
}

function receiving({ tool, characters }: Activity["incoming"] = { characters: 0 }): string {
  if (tool === "web_search") return "Searching the web";
  return characters === 0 ? `Receiving ${tool}` : `Receiving ${tool} (${tokens(characters)} characters)`;
}
