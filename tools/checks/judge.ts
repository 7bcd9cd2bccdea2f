import type { FileChange } from "../file-change.ts";
import { type Plan, ToolError } from "../tool.ts";
import { type Check, describeReports, type Finding, fewAtOnce, type Outcome, type Report } from "./check.ts";

export type Waiver = NonNullable<Plan["waives"]>;

interface Trial {
  check: Check;
  change: FileChange;
}

interface Verdict extends Report {
  stoppedBy?: Check;
}

/** Judges content that is not written yet. The old content is looked at only if the new has a finding. */
export async function judgeBytes(checks: Check[], changes: FileChange[], waivers: Waiver[]): Promise<Report[]> {
  const trials = trialsOf(checks, changes).filter(({ change }) => change.after);
  const verdicts = await fewAtOnce(trials, async (trial) => {
    const now = await run(trial, "after");
    const isCompared = now.status === "finding" && trial.change.before;
    return compare(trial, isCompared ? [await run(trial, "before")] : [], now, waivers);
  });
  return unlessStopped(verdicts, "Nothing was written, because the change would bring a new finding.");
}

/** Notes what the checks find on disk now. The returned function judges the disk after the write. */
export async function judgeDisk(
  checks: Check[],
  changes: FileChange[],
  waivers: Waiver[],
): Promise<() => Promise<Report[]>> {
  const trials = trialsOf(checks, changes);
  const having = (side: "before" | "after"): Trial[] =>
    trials.filter(({ check, change }) => change[side] || check.reads === "project");
  const baseline = new Map(
    await fewAtOnce(having("before"), async (trial) => [trial, await run(trial, "before")] as const),
  );
  // A file that appears while another goes may be that one renamed, and then brings its findings along.
  const earlierOf = (trial: Trial): Outcome[] =>
    (baseline.has(trial)
      ? [trial]
      : trials.filter(({ check, change }) => check === trial.check && !change.after)
    ).flatMap((source) => baseline.get(source) ?? []);

  return async () => {
    const verdicts = await fewAtOnce(having("after"), async (trial) =>
      compare(trial, earlierOf(trial), await run(trial, "after"), waivers),
    );
    return unlessStopped(verdicts, "The change was taken back, because it brought a new finding.");
  };
}

function trialsOf(checks: Check[], changes: FileChange[]): Trial[] {
  return checks.flatMap((check) => {
    const trials = changes.filter(({ place }) => check.appliesTo(place)).map((change) => ({ check, change }));
    return check.reads === "project" ? trials.slice(0, 1) : trials;
  });
}

function run({ check, change }: Trial, side: "before" | "after"): Promise<Outcome> {
  return check.run({ place: change.place, bytes: change[side], earlier: change.before });
}

function compare({ check, change }: Trial, earlier: Outcome[], now: Outcome, waivers: Waiver[]): Verdict {
  const report = { name: check.name, place: change.place, outcome: now, isOfProject: check.reads === "project" };
  if (now.status !== "finding") return report;
  const unknown = earlier.find((outcome) => outcome.status === "skipped");
  if (unknown)
    return { ...report, remark: `it may be old, since the run before the write was skipped: ${unknown.reason}` };

  const known = earlier.flatMap((outcome) => (outcome.status === "finding" ? outcome.findings : []));
  const findings = beyond(known, now.findings);
  if (findings.length === 0 && check.hidesOld) {
    return { ...report, outcome: { ...now, findings }, remark: `${now.findings.length} from before` };
  }
  if (findings.length === 0) {
    return {
      ...report,
      outcome: { ...now, findings: now.findings.slice(0, 1) },
      remark: "it failed before this change too",
    };
  }
  const fresh = { ...report, outcome: { ...now, findings } };
  const isWaived = waivers.some(({ check: name, place }) => name === check.name && place.real === change.place.real);
  return check.stops(change) && !isWaived
    ? { ...fresh, stoppedBy: check }
    : { ...fresh, remark: "written all the same" };
}

/** Where a finding has become more frequent, all of its kind are given, but for those known by their line's text. */
function beyond(known: Finding[], found: Finding[]): Finding[] {
  const gain = new Map<string, number>();
  for (const { key } of found) gain.set(key, (gain.get(key) ?? 0) + 1);
  for (const { key } of known) gain.set(key, (gain.get(key) ?? 0) - 1);
  const lines = new Map<string, number>();
  const lineOf = ({ key, lineText }: Finding): string => `${key}\n${lineText}`;
  for (const old of known) if (old.lineText !== undefined) lines.set(lineOf(old), (lines.get(lineOf(old)) ?? 0) + 1);
  return found.filter((finding) => {
    const unmatched = lines.get(lineOf(finding)) ?? 0;
    lines.set(lineOf(finding), unmatched - 1);
    return (gain.get(finding.key) ?? 0) > 0 && unmatched <= 0;
  });
}

function unlessStopped(verdicts: Verdict[], headline: string): Report[] {
  const stopped = verdicts.filter(({ stoppedBy }) => stoppedBy);
  const [first] = stopped;
  if (!first) return verdicts;
  const wayPast = first.stoppedBy?.wayPast?.(first.place) ?? [];
  throw new ToolError([headline, describeReports(stopped), wayPast].flat().join("\n"));
}
