// Whether a commit is green. Only checks that ran and passed make it so.
import { plural } from "../../../protocol/text.ts";
import { ModelOutput } from "../../programs/output/model-output.ts";
import type { Check, CheckState, Forge, Job, Pull } from "../api/forge.ts";
import { inline, quoted } from "./text.ts";

/** The worst first. */
const STATES: Record<CheckState, string> = {
  failed: "failed",
  cancelled: "cancelled",
  unknown: "unknown",
  awaitingApproval: "awaiting approval",
  running: "running",
  queued: "queued",
  passed: "passed",
  skipped: "skipped",
};
const ORDER = Object.keys(STATES) as CheckState[];

export interface Standing {
  state: "green" | "red" | "pending" | "unknown" | "none";
  /** Such as `red: 1 failed, 2 passed of 3`. */
  text: string;
  checks: Check[];
}

export async function standingOf(forge: Forge, commit: string, pull?: Pull): Promise<Standing> {
  const checks = await forge.checks(commit, pull?.number);
  if (checks.length > 0) return judge(checks);
  const cause = !(await forge.hasCi(commit))
    ? "none is configured in the repository, and no service has posted one"
    : pull?.mergeable === "conflict"
      ? "they are likely blocked by the conflict"
      : "CI is configured, and has not started for this commit";
  return { state: "none", text: `no checks, which is not green: ${cause}`, checks };
}

export function judge(checks: Check[]): Standing {
  const has = (...states: CheckState[]): boolean => checks.some(({ state }) => states.includes(state));
  const sum = tally(checks);
  if (has("failed", "cancelled")) return { state: "red", text: `red: ${sum}`, checks };
  if (has("running", "queued")) return { state: "pending", text: `pending: ${sum}`, checks };
  if (has("awaitingApproval"))
    return { state: "pending", text: `not green until somebody approves a run: ${sum}`, checks };
  if (has("unknown")) return { state: "unknown", text: `unknown: ${sum}`, checks };
  if (has("passed")) return { state: "green", text: `green: ${sum}`, checks };
  return { state: "none", text: `not green, since nothing ran: ${sum}`, checks };
}

function tally(checks: Check[]): string {
  const counts = ORDER.map((state) => [checks.filter((check) => check.state === state).length, STATES[state]] as const);
  const parts = counts.filter(([count]) => count > 0).map((part) => part.join(" "));
  return `${parts.join(", ") || "none"} of ${plural(checks.length, "check")}`;
}

export function worstFirst(checks: Check[]): Check[] {
  return checks.toSorted((left, right) => ORDER.indexOf(left.state) - ORDER.indexOf(right.state));
}

export function checkLine({ name, state, jobId, description, url }: Check): string {
  const more = jobId
    ? `ci-job:${jobId}`
    : [description && inline(description, 300), url && inline(url, 300)].filter(Boolean).join(" ");
  return `${STATES[state]}: ${inline(name)}${more && ` (${more})`}`;
}

/** Each run with its own sum and its jobs, and then the checks that belong to none. */
export function runLines(checks: Check[]): string[] {
  const sorted = worstFirst(checks);
  const runs = new Map(sorted.flatMap(({ run }) => (run ? [[run.id, run.name] as const] : [])));
  const inRuns = [...runs].flatMap(([id, name]) => {
    const jobs = sorted.filter(({ run }) => run?.id === id);
    return [`Run ${id}, ${inline(name)}: ${tally(jobs)}`, ...jobs.map((job) => `  ${checkLine(job)}`)];
  });
  return [...inRuns, ...sorted.filter(({ run }) => !run).map(checkLine)];
}

/** The failing step, and those of its lines that tell of the failure. */
export function jobText({ name, state, step, log, note, url }: Job, room: number): string {
  const lines = new ModelOutput(undefined);
  lines.add(log);
  const { text, hasMore } = lines.read(room);
  // The last line of a cut output says how to get the rest of a command's.
  const excerpt = hasMore ? text.slice(0, text.lastIndexOf("\n")) : text;
  return [
    `${inline(name)}: ${STATES[state]}${step ? `, in the step "${inline(step)}"` : ""}`,
    note,
    excerpt && quoted(`the log of ${name}`, excerpt, room),
    hasMore && url && `All of it: ${url}`,
  ]
    .filter(Boolean)
    .join("\n");
}
