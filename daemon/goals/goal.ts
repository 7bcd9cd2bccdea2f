import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { checkName } from "../../protocol/check-name.ts";
import type { ToolResult } from "../../protocol/content/content.ts";
import type { GoalCheck, Until } from "../../protocol/content/goal.ts";
import type { EventBody, EventOf } from "../../protocol/events/events.ts";
import { asData, oneLine, plural } from "../../protocol/text.ts";
import type { ToolHost } from "../../tools/tool.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import { stopped, TurnPaused, TurnStopped, type Verdict } from "../log/ending.ts";
import type { Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";
import { changesOf } from "./changed-files.ts";
import { linesOf } from "./failure.ts";
import { type Baseline, takeBaseline, touchedSince } from "./guarded-files.ts";
import { suspectsOf } from "./missing-variables.ts";

/** A goal gives up when its check has failed this often in the same way, on the same files. */
const MOST_ALIKE = 3;

export interface GoalParts {
  store: Store;
  turn: Turn;
  host: ToolHost;
  /** Runs the check. A result without an `ending` was refused. */
  run(command: string): Promise<ToolResult>;
}

/** Holds a turn to its check. All that it knows is in the log and in its row, so a restart loses nothing. */
export class Goal {
  private constructor(
    private readonly until: Until,
    private readonly parts: GoalParts,
    private readonly baseline: Baseline,
  ) {}

  static async open(until: Until, parts: GoalParts): Promise<Goal> {
    const { store, turn, host } = parts;
    const { sessionId, turnId, transcript } = turn;
    if (!existsSync(host.folder.root))
      throw new TurnStopped(`The check cannot run: ${host.folder.root} is gone.`, "check");
    const stored = store.lasting.baseline<Baseline>(sessionId, turnId);
    const baseline = stored ?? (await takeBaseline(until.command, host));
    await store.whenWritable(turn);
    if (!stored) store.lasting.setBaseline(sessionId, turnId, baseline);
    if (transcript.lastDigest("goal") !== turnId) transcript.append(briefingOf(until, turnId));
    return new Goal(until, parts, baseline);
  }

  /** Runs the check. Only if it passes may the turn complete. */
  async check(): Promise<Verdict> {
    const { store, turn, host, run } = this.parts;
    const { turnId, transcript, caller, signal } = turn;
    const { command } = this.until;
    const earlier = transcript.all("goal.checked").filter((event) => event.turnId === turnId);
    // The last daemon may have stopped between a check and the end that it called for.
    const decided = this.reasonToGiveUp(earlier);
    if (decided) return decided;

    await turn.rest.beforeStep();
    const attempt = earlier.length + 1;
    transcript.appendAs(DAEMON_NAME, { type: "goal.checking", turnId, command, attempt });
    const startedAt = Date.now();
    const { ok, text: output, outcome = "", details } = await run(command);
    signal.throwIfAborted();
    if (!details?.ending) return stopped(`The check could not run. ${output}`, "check");
    const check: GoalCheck = { ok, attempt, outcome, output, ms: Date.now() - startedAt };

    const suspects =
      !ok && caller.leftOut ? await suspectsOf({ ...check, command }, earlier, caller.leftOut, host) : [];
    if (suspects.length > 0) {
      const names = oneLine(suspects.join(", "), 200);
      throw new TurnPaused(`Its check fails in a new way (${outcome}) without ${names}, which Hearth does not store.`);
    }

    const touched = await touchedSince(this.baseline, host);
    await store.whenWritable(turn);
    const checked = {
      type: "goal.checked",
      turnId,
      ...check,
      ...touched,
      fingerprint: this.fingerprint(check),
    } as const;
    transcript.appendAs(DAEMON_NAME, checked, ...(ok ? [] : [failureOf(this.until, check)]));
    return ok ? { status: "completed" } : (this.reasonToGiveUp([...earlier, checked]) ?? "go on");
  }

  private reasonToGiveUp(checks: Pick<EventOf<"goal.checked">, "ok" | "outcome" | "fingerprint">[]): Verdict {
    const last = checks.at(-1);
    if (!last || last.ok) return undefined;
    const fails = `\`${oneLine(checkName(this.until.command), 80)}\` still fails (${last.outcome})`;
    if (checks.length >= this.until.tries)
      return stopped(`Gave up: ${fails} after ${plural(checks.length, "try", "tries")}.`, "tries");
    if (checks.filter(({ fingerprint }) => fingerprint === last.fingerprint).length < MOST_ALIKE) return undefined;
    return stopped(`Gave up early: ${fails}, and the last tries changed nothing.`, "noProgress");
  }

  private fingerprint({ outcome, output }: GoalCheck): string {
    const { files, unknown } = changesOf(this.parts.store, this.parts.turn);
    // Where a command's changes are unknown, running one counts as a change.
    return hash("sha256", JSON.stringify([files, unknown, outcome, [...linesOf(output)].sort()])).slice(0, 16);
  }
}

function briefingOf({ command }: Until, turnId: string): EventBody {
  const text =
    "For this task only: when you stop, Hearth runs the check below, and the task is done only if it passes. " +
    `Fix the cause. Changes to existing tests or to the check itself are reported to the user.\n$ ${command}`;
  return { type: "context.added", topic: "goal", digest: turnId, text };
}

function failureOf({ command, tries }: Until, { attempt, output }: GoalCheck): EventBody {
  const next = attempt < tries ? " The task is not done: go on." : "";
  const text = `The check failed (try ${attempt} of ${tries}).${next}\n$ ${command}\n<check-output>\n${asData(output)}\n</check-output>`;
  return { type: "context.added", topic: "goal check", text };
}
