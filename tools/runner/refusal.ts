import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { oneLine } from "../../protocol/text.ts";
import { OffLimits } from "../folder.ts";
import { failureBy } from "../results.ts";
import { Declined, type Tool, type ToolHost } from "../tool.ts";

const PATCHED_FILE = /^(?:\+\+\+ (?:b\/)?|--- (?:a\/)?|\*\*\* \w+ File: )(?!\/dev\/null)([^\t\r\n]+)/gm;
/** The fields that say what a call is about, in the order in which they read well. */
const SUBJECTS = ["op", "server", "tool", "pattern", "query", "source", "target", "path"];

/** The failure of a call, marked if a rule or a hook refused it. */
export function failureOfCall({ tool }: ToolCall, summary: string, error: unknown, details?: ToolDetails): ToolResult {
  const by = error instanceof Declined ? error.by : undefined;
  return failureBy(summary, error, by ? { ...details, denied: { tool, by } } : details);
}

/** The same for a call with no plan. A refusal need not name what it refuses, so the summary then does. */
export function failureBeforePlan(
  call: ToolCall,
  tool: Pick<Tool, "args"> | undefined,
  error: unknown,
  { forModel }: ToolHost,
): ToolResult {
  // Only denyPaths puts a place off limits to a turn.
  const cause = forModel && error instanceof OffLimits ? new Declined(error.message, undefined, "rule") : error;
  return failureOfCall(call, tool && cause instanceof Declined ? summaryOf(call, tool) : call.tool, cause);
}

/** The input may not have been validated yet. */
function summaryOf({ tool, input }: ToolCall, { args }: Pick<Tool, "args">): string {
  const verb = tool.replace(/^apply_|_(file|dir)$/, "");
  const fields: Record<string, unknown> = Object(input);
  const textsOf = (names: string[]): string[] =>
    names.map((name) => fields[name]).filter((value) => typeof value === "string");
  const [command] = textsOf(["command"]);
  if (command !== undefined) return `${tool === "bash" ? "" : `${verb}: `}$ ${oneLine(command, 200)}`;
  const patched = textsOf(["patch"]).flatMap((patch) => [...patch.matchAll(PATCHED_FILE)].map(([, name]) => name));
  const subjects = [[...new Set(patched)].join(", "), ...textsOf(SUBJECTS)].filter(Boolean);
  const named = subjects.length > 0 ? subjects : textsOf(args.slice(0, 1).map((arg) => arg.replace("...", "")));
  return oneLine([verb, ...named].join(" "), 200);
}
