import { oneLine, plural } from "../../protocol/text.ts";
import type { FileChange } from "../file-change.ts";
import type { Place } from "../folder.ts";

export interface Finding {
  text: string;
  /** Equal for the same finding before and after a change, wherever it has moved. */
  key: string;
  /** The source that it points at, which tells findings with one key apart. */
  lineText?: string;
}

export type Outcome =
  { status: "ok" } | { status: "finding"; findings: Finding[] } | { status: "skipped"; reason: string };

export interface Subject {
  place: Place;
  /** `null` only for a check of the whole project, which a missing file concerns too. */
  bytes: Buffer | null;
  /** During a write, the content that it started from. */
  earlier?: Buffer | null;
}

export interface Check {
  name: string;
  /** A check of bytes runs before approval. The others read the disk, so they run before and after the write. */
  reads: "bytes" | "file" | "project";
  /** After a write, findings that were there before are counted and not shown. */
  hidesOld?: boolean;
  appliesTo(place: Place): boolean;
  /** Throws only when the caller has cancelled. */
  run(subject: Subject): Promise<Outcome>;
  /** Whether a new finding stops this change. */
  stops(change: FileChange): boolean;
  /** What to do about a false alarm. */
  wayPast?(place: Place): string;
}

/** What one check or formatter has to say about one file. */
export interface Report {
  name: string;
  place: Place;
  outcome: Outcome;
  /** The check looked at everything, and the file only set it off. */
  isOfProject?: boolean;
  /** Why a finding was let through. */
  remark?: string;
}

const MOST_FINDINGS = 20;
const MOST_REPORTS = 30;
const LONGEST_FINDING = 300;
const MOST_AT_ONCE = 4;

/** One line for all that passed, then one entry for each of the rest. */
export function describeReports(reports: Report[]): string[] {
  const passed = new Set(reports.filter(({ outcome }) => outcome.status === "ok").map(({ name }) => name));
  const others = reports.filter(({ outcome }) => outcome.status !== "ok");
  const hasOthers = (name: string): boolean => others.some((report) => report.name === name);
  const fine = [...passed].map((name) => `${name}: ok${hasOthers(name) ? " in the other files" : ""}`);
  return [
    ...(fine.length > 0 ? [`[${fine.join(", ")}]`] : []),
    ...firstOf(others.map(describe), MOST_REPORTS, "report"),
  ];
}

function describe({ name, place, outcome, remark, isOfProject }: Report): string {
  const subject = isOfProject ? "the project" : place.shown;
  if (outcome.status === "skipped") return `[${name}: skipped for ${subject}: ${outcome.reason}]`;
  const findings = outcome.status === "finding" ? outcome.findings : [];
  const lines = findings.map(({ text }) => `  ${oneLine(text, LONGEST_FINDING)}`);
  const title = `[${name}: ${verdictOf(outcome)} in ${subject}${remark ? ` (${remark})` : ""}]`;
  return [title, ...firstOf(lines, MOST_FINDINGS, "line")].join("\n");
}

export function verdictOf(outcome: Outcome): string {
  return outcome.status === "finding" && outcome.findings.length === 0 ? "nothing new" : outcome.status;
}

function firstOf(items: string[], most: number, noun: string): string[] {
  const over = items.length - most;
  return over > 0 ? [...items.slice(0, most), `  … and ${plural(over, `more ${noun}`)}`] : items;
}

/** Like `Promise.all` of a `map`, without starting a process for each of a thousand files at once. */
export async function fewAtOnce<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  // Every lane ends before a failure is raised, so that nothing still runs while a write is taken back.
  const lanes = await Promise.allSettled(Array.from({ length: MOST_AT_ONCE }, lane));
  for (const ended of lanes) if (ended.status === "rejected") throw ended.reason;
  return results;
}
