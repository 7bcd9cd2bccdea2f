import type { ToolResult, Usage } from "../../protocol/content/content.ts";
import type { DiffStats } from "../../protocol/content/tool-details.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { columns, oneLine, plural } from "../../protocol/text.ts";
import type { ChangeOf } from "../core/view/view.ts";
import { printableLine } from "./printable.ts";
import type { Style } from "./style.ts";

const NAMES_WIDTH = 30;
const SLOW_MS = 1000;
const LINE_WIDTH = 200;

export function shortId(id: string): string {
  return id.slice(0, 8);
}

export function tokens(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${(count / 1000).toFixed(1)}k` : `${(count / 1e6).toFixed(2)}M`;
}

export function duration(ms: number): string {
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)}s`;
  return `${Math.floor(ms / 60_000)}m ${Math.floor((ms % 60_000) / 1000)}s`;
}

export function usageLine({ input, output, cacheRead, cacheWrite }: Usage): string {
  const cached = cacheRead > 0 ? ` (${tokens(cacheRead)} cached)` : "";
  return `${tokens(input + cacheRead + cacheWrite)} tokens in${cached}, ${tokens(output)} out`;
}

/** Closes a turn: its time, its tokens, and the files that it changed. A goal's receipt has the time and the files. */
export function closingLine({ took, changed, receipt }: ChangeOf<"turn.ended">): string {
  if (!took || (took.usage.output === 0 && !changed)) return "";
  if (receipt) return usageLine(took.usage);
  const names = printableLine(changed?.files.map(({ path }) => path).join(", ") ?? "");
  const files =
    changed && (names.length <= NAMES_WIDTH ? `changed ${names}` : `${plural(changed.count, "file")} changed`);
  return [duration(took.ms), usageLine(took.usage), files].filter(Boolean).join(" · ");
}

export function compactedLine({ tokensBefore, tokensAfter }: EventOf<"history.compacted">): string {
  return `Compacted the conversation from ${tokens(tokensBefore)} to about ${tokens(tokensAfter)} tokens.`;
}

export function spawnedLine({ agent, childSessionId, prompt }: EventOf<"agent.spawned">, style: Style): string {
  return `${style.cyan(`↳ ${printableLine(agent)}`)} ${style.dim(shortId(childSessionId))} ${printableLine(oneLine(prompt, 160))}`;
}

export function contextTable({ model, window, used, parts }: Result<"session/context">): string {
  const total = parts.reduce((sum, part) => sum + part.tokens, 0);
  const room = window ? `of ${tokens(window)} (${Math.round((100 * used) / window)}%)` : "of an unknown window";
  const rows = parts.map(({ name, tokens: count }) => [
    tokens(count).padStart(7),
    `${Math.round((100 * count) / total)}%`.padStart(4),
    printableLine(name),
  ]);
  return `${tokens(used)} tokens ${room} in ${printableLine(model)}\n${columns(rows)}`.trimEnd();
}

/** Such as `+3 -1`. Approvals and results in older logs have no `stats`, so their lines are counted here. */
export function lineCounts(diff: string, stats?: DiffStats): string {
  if (stats) return `+${stats.added} -${stats.removed}`;
  const hunks = diff.replace(/^--- .*\n\+\+\+ .*\n(?=@@)/gm, "");
  return `+${hunks.match(/^\+/gm)?.length ?? 0} -${hunks.match(/^-/gm)?.length ?? 0}`;
}

/** A call in one line, and under a batch one more for each of its calls. */
export function toolLines(result: ToolResult, style: Style, width = LINE_WIDTH): string[] {
  return [
    toolLine(result, style, width),
    ...(result.calls ?? []).map((call) => `  ${toolLine(call, style, width - 2)}`),
  ];
}

/** Where the line is too long, the summary and the outcome share the room, so that it still ends in its outcome. */
export function toolLine(
  { ok, summary, outcome, ms, diff, details }: Omit<ToolResult, "text">,
  style: Style,
  width = LINE_WIDTH,
): string {
  const mark = ok ? style.green("✓") : style.red("✗");
  const time = ms >= SLOW_MS ? ` · ${duration(ms)}` : "";
  const room = width - time.length - "✓  · ".length;
  const result = ok && diff ? lineCounts(diff, details?.diff) : outcome;
  const what = oneLine(printableLine(summary), Math.max(room >> 1, room - result.length));
  const how = oneLine(printableLine(result), room - what.length);
  return `${mark} ${what}${style.dim(`${how && (what ? ` · ${how}` : how)}${time}`)}`;
}

/** How a call ended, to stand right under the request that has named it. */
export function unnamedToolLine(result: ToolResult, style: Style, width = LINE_WIDTH): string {
  const outcome = result.outcome || (result.ok ? "done" : "failed");
  return `  ${toolLine({ ...result, summary: "", outcome, diff: undefined }, style, width - 2)}`;
}

export function followupLines({ followups }: EventOf<"followups.suggested">): string[] {
  return ["You could ask next:", ...followups.map((text) => `  → ${printableLine(text)}`)];
}
