import type { Fates, LogContent } from "../../protocol/methods/logs.ts";
import { columns, oneLine, plural } from "../../protocol/text.ts";
import { usageLine } from "./format.ts";
import { printableLine } from "./printable.ts";

const NAMES_SHOWN = 8;
const LINES_SHOWN = 20;
const FATE_NAMES = { carried: "Carried over", leftOut: "Left out on purpose", unknown: "Unknown" } as const;

type Counts = Record<string, number>;
type Row = [label: string, value: string | undefined];

function ranked(counts: Counts): [string, number][] {
  return Object.entries(counts).sort(([a, x], [b, y]) => y - x || a.localeCompare(b));
}

/** Such as `Read 4, Bash 2`. */
export function countsLine(counts: Counts): string {
  const all = ranked(counts).map(([name, times]) => `${oneLine(name, 60)} ${times}`);
  return (
    all.slice(0, NAMES_SHOWN).join(", ") + (all.length > NAMES_SHOWN ? `, and ${all.length - NAMES_SHOWN} more` : "")
  );
}

/** Rows without a value are left out. */
export function factTable(rows: Row[]): string {
  return columns(rows.flatMap(([label, value]) => (value ? [[label, printableLine(value)]] : [])));
}

export function contentRows({ prompts, replies, compactions, models, tokens }: LogContent): Row[] {
  const compacted = compactions > 0 ? `, ${plural(compactions, "compaction")}` : "";
  return [
    ["Messages", `${plural(prompts, "prompt")}, ${plural(replies, "reply", "replies")}${compacted}`],
    ["Models", countsLine(models)],
    ["Tokens", usageLine(tokens)],
  ];
}

function section(heading: string, counts: Counts, remark: (name: string) => string = () => ""): string[] {
  const rows = ranked(counts).map(
    ([name, times]) => `${String(times).padStart(8)}  ${printableLine(name)}${remark(name)}`,
  );
  return rows.length > 0 ? [[heading, ...rows].join("\n")] : [];
}

export function toolSection({ toolCalls, toolFailures }: LogContent): string[] {
  const failures = new Map(Object.entries(toolFailures));
  return section("Tool calls", toolCalls, (name) => (failures.has(name) ? ` (${failures.get(name)} failed)` : ""));
}

export function fateSections(noun: string, fates: Fates): string[] {
  return (["carried", "leftOut", "unknown"] as const).flatMap((fate) => {
    const heading = `${noun}: ${FATE_NAMES[fate].toLowerCase()}`;
    return section(heading, fates[fate]);
  });
}

export function unreadableSection({ unreadable, unreadableCount }: LogContent, namesFiles: boolean): string[] {
  const lines = unreadable
    .slice(0, LINES_SHOWN)
    .map(({ path, line, reason }) => printableLine(`  ${namesFiles ? `${path}:` : "line "}${line}: ${reason}`));
  if (unreadableCount > lines.length) lines.push(`  and ${unreadableCount - lines.length} more`);
  return lines.length > 0 ? [[`Skipped ${plural(unreadableCount, "unreadable line")}`, ...lines].join("\n")] : [];
}
