import type { ToolResult } from "../../protocol/content/content.ts";
import { changedLines } from "../changes/changed-lines.ts";
import { describeChanges } from "../changes/diff.ts";
import { readWhole } from "../changes/overlay.ts";
import { type Check, describeReports, fewAtOnce, type Report, verdictOf } from "../checks/check.ts";
import { checksOf } from "../checks/checks.ts";
import { type Formatting, formattingOf } from "../checks/formatter.ts";
import { judgeBytes, judgeDisk, type Waiver } from "../checks/judge.ts";
import { type FileChange, sameBytes } from "../file-change.ts";
import { versionOf } from "../seen-files.ts";
import type { Plan } from "../tool.ts";
import type { WorkspaceHost } from "./host.ts";

/** A change set on its way through the checks and formatters, with their reports. */
export class CheckedWrite {
  /** The content that the calls asked for, of each file that a formatter then changed. */
  private readonly reformatted = new Map<string, { asked: Buffer; formatted: Buffer }>();
  /** Files that no longer held the new content when the validators had ended. */
  private readonly disturbed = new Set<string>();
  private readonly reports: Report[] = [];
  private readonly waivers: Waiver[];
  private checks: Check[] = [];

  constructor(
    private readonly plans: Plan[],
    private readonly host: WorkspaceHost,
  ) {
    this.waivers = plans.flatMap(({ waives }) => waives ?? []);
  }

  /** Returns the changes as they are to be shown and applied, or throws if a check of their content stops them. */
  async review(changes: FileChange[]): Promise<FileChange[]> {
    if (changes.length === 0) return changes;
    const project = this.host.project();
    this.checks = await checksOf(project, this.host);
    if (this.host.languageServers.isUsed) {
      const { languageChecks } = await import("../language/edit-check.ts");
      this.checks.push(...languageChecks(changes, project, this.host));
    }
    const formatting = await formattingOf(project, this.host);
    const checks = this.checks.filter(({ reads }) => reads === "bytes");
    this.reports.push(...(await judgeBytes(checks, changes, this.waivers)));
    const alreadyFormatted = new Set(
      this.plans.flatMap((plan) => (plan.isFormatted && plan.changes?.map(({ after }) => after)) || []),
    );
    const formatted = await fewAtOnce(changes, async (change) =>
      alreadyFormatted.has(change.after) ? change : this.format(change, formatting),
    );
    return formatted.filter(({ before, after }) => !sameBytes(before, after));
  }

  /** Applies the changes, and takes them back if a check of the disk objects or the caller cancels meanwhile. */
  async commit(changes: FileChange[], commit: (verify: () => Promise<void>) => Promise<void>): Promise<void> {
    const checks = this.checks.filter(({ reads }) => reads !== "bytes");
    const judge = await judgeDisk(checks, changes, this.waivers);
    await commit(async () => {
      const reports = await judge();
      this.reports.push(...reports);
      if (reports.length === 0) return;
      for (const { place, after } of changes) if (!sameBytes(readWhole(place), after)) this.disturbed.add(place.real);
    });
  }

  /** Adds to a call's result its changed lines, for a model, and what was said of the files that it was the last to write. */
  amend(plan: Plan, result: ToolResult): ToolResult {
    const changes = plan.changes ?? [];
    if (changes.length === 0 || !result.ok) return result;
    const own = new Set(changes.map(({ place }) => place.real));
    for (const later of this.plans.slice(this.plans.indexOf(plan) + 1)) {
      for (const { place } of later.changes ?? []) own.delete(place.real);
    }
    const reports = this.reports.filter(({ place }) => own.has(place.real));
    const final = changes.map((change) => {
      const formatted = own.has(change.place.real) && this.reformatted.get(change.place.real)?.formatted;
      return formatted ? { ...change, after: formatted } : change;
    });
    const altered = final.filter((change, index) => change !== changes[index]).map(({ place }) => place.shown);
    const notes = altered.length > 0 ? [`Note: formatting changed ${altered.join(", ")} further.`] : [];
    for (const { place } of changes.filter((change) => this.disturbed.has(change.place.real))) {
      notes.push(`Note: something changed ${place.shown} while the validators ran. Read it again.`);
    }
    const troubles = new Set(
      reports.map(({ name, outcome }) => outcome.status !== "ok" && `${name}: ${verdictOf(outcome)}`),
    );
    const checks = new Map(reports.map(({ name, outcome: { status } }) => [`${status} ${name}`, { name, status }]));
    const reformatted = altered.length > 0 ? describeChanges(final) : undefined;
    return {
      ...result,
      text: [
        result.text,
        ...(this.host.forModel ? changedLines(final) : []),
        ...describeReports(reports),
        ...notes,
      ].join("\n"),
      outcome: [result.outcome, ...troubles].filter(Boolean).join(", "),
      diff: reformatted?.diff ?? result.diff,
      details: {
        ...result.details,
        ...(reformatted && { diff: reformatted.stats }),
        ...(checks.size > 0 && { checks: [...checks.values()] }),
      },
    };
  }

  /** A formatter's tidying of a caller's own text does not make the file stale for that caller. */
  updateSeen(): void {
    for (const [real, { asked, formatted }] of this.reformatted) {
      if (this.host.seen.get(real) === versionOf(asked)) this.host.seen.set(real, versionOf(formatted));
    }
  }

  private async format(change: FileChange, formatting: Formatting): Promise<FileChange> {
    const { place, after: asked } = change;
    if (!asked) return change;
    const { formatted, reports } = await formatting.apply(place, asked);
    this.reports.push(...reports);
    if (!formatted.equals(asked)) this.reformatted.set(place.real, { asked, formatted });
    return { ...change, after: formatted };
  }
}
