import { setImmediate } from "node:timers/promises";
import type { ApprovalRequest, Decision } from "../../protocol/content/event-parts.ts";
import { PLAN_QUESTION } from "../../protocol/content/plan-choice.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import { head } from "../../protocol/text.ts";
import type { EventLog } from "../log/event-log.ts";
import type { ApprovalRow } from "../store/rights/approvals.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { Store } from "../store/store.ts";

const DIFF_PART = 1_000_000;

export type Question = Omit<ApprovalRequest, "approvalId" | "isDiffCut"> & { wholeDiff?: string };

/** The turn that asks. */
export interface Asker {
  sessionId: string;
  /** If it is a sub-agent. */
  agent?: string;
  signal: AbortSignal;
  /** Whether a question should wait, given who is listening now. */
  mayWait(): boolean;
  onWaiting(): void;
  append(...events: EventBody[]): void;
}

export const NOBODY_TO_ASK = "nobody is attached who could answer";

/** The questions that wait for a person, across all sessions. Each is a row in the store, so it outlives the daemon. */
export class Approvals {
  private readonly waiters = new Map<string, () => void>();

  constructor(
    private readonly store: Store,
    private readonly log: EventLog,
  ) {}

  /** For a question that was raised before a restart. Returns its closed row. */
  async answerTo(row: ApprovalRow, asker: Asker): Promise<ApprovalRow> {
    if (row.decision !== null) return row;
    asker.signal.throwIfAborted();
    await this.wait(row.id, asker);
    return this.store.approvals.get(row.id);
  }

  /** Raises a question, in the commit that withdraws the `outdated` ones, and returns its closed row. */
  async ask({ wholeDiff, ...question }: Question, asker: Asker, outdated: EventBody[]): Promise<ApprovalRow> {
    asker.signal.throwIfAborted();
    const approvalId = newId();
    if (wholeDiff && asker.mayWait()) await this.keepDiff(approvalId, wholeDiff, asker);
    const cut = wholeDiff ? { isDiffCut: true } : {};
    const raised: EventBody = { type: "approval.requested", approvalId, ...question, ...cut, agent: asker.agent };
    if (asker.mayWait()) {
      asker.append(...outdated, raised);
      await this.wait(approvalId, asker);
    } else {
      const feedback = NOBODY_TO_ASK;
      this.log.append(asker.sessionId, "hearth", ...outdated, raised, {
        type: "approval.resolved",
        approvalId,
        decision: "deny",
        feedback,
      });
    }
    return this.store.approvals.get(approvalId);
  }

  /** The approval with that id or prefix, if it can still be answered. */
  open(idOrPrefix: string): ApprovalRow {
    const approval = this.store.approvals.get(idOrPrefix);
    const { id, decision, decidedBy, feedback } = approval;
    if (decision === null) return approval;
    const outcome = { allow: "allowed", always: "allowed", deny: "denied", withdrawn: "withdrawn" }[decision];
    const because = decision === "deny" && feedback ? ` (${feedback})` : "";
    throw new HearthError("AlreadyAnswered", `Approval ${id} was already ${outcome} by ${decidedBy}${because}.`);
  }

  answer(idOrPrefix: string, decision: Decision, feedback: string | undefined, by: string): void {
    const { id, sessionId } = this.open(idOrPrefix);
    const asked = this.store.approvals.open(sessionId).find(({ approvalId }) => approvalId === id);
    if (asked?.question && asked.tool !== PLAN_QUESTION && decision !== "deny" && !feedback?.trim()) {
      throw new HearthError(
        "InvalidParams",
        `This is a question. Give the answer: hearth approve ${id.slice(0, 8)} ANSWER`,
      );
    }
    this.log.append(sessionId, by, { type: "approval.resolved", approvalId: id, decision, feedback });
    this.waiters.get(id)?.();
  }

  private async keepDiff(approvalId: string, diff: string, { sessionId, signal }: Asker): Promise<void> {
    for (let part = 1, rest = diff; rest !== ""; part++) {
      const text = head(rest, DIFF_PART);
      this.store.approvals.addDiffPart(approvalId, sessionId, part, text);
      rest = rest.slice(text.length);
      await setImmediate();
      signal.throwIfAborted();
    }
  }

  private async wait(approvalId: string, { signal, onWaiting }: Asker): Promise<void> {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    this.waiters.set(approvalId, wake);
    signal.addEventListener("abort", wake);
    onWaiting();
    await woken;
    this.waiters.delete(approvalId);
    signal.removeEventListener("abort", wake);
    signal.throwIfAborted();
  }
}
