import { hash, randomUUID } from "node:crypto";
import type { Rule } from "../../protocol/content/event-parts.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import type { Action } from "../../tools/action.ts";
import type { Folder } from "../../tools/folder.ts";
import type { AskUser } from "../../tools/mcp/access.ts";
import type { Screen } from "../../tools/runner/runtime.ts";
import { describeRules } from "../../tools/shell/command-rules.ts";
import { Declined, ToolError } from "../../tools/tool.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import type { ApprovalRow } from "../store/rights/approvals.ts";
import type { Store } from "../store/store.ts";
import { type Approvals, type Asker, NOBODY_TO_ASK, type Question } from "./approvals.ts";
import { PLAN_MODE, type Policy } from "./policy.ts";
import type { Rulebook } from "./rulebook.ts";

const AFTER_DENIAL = "Not run, because an earlier question about this call was answered with no.";

export interface GateParts {
  store: Store;
  approvals: Approvals;
  asker: Asker;
  turnId: string;
  /** That of the lead turn, which its sub-agents share. */
  policy: Policy;
  folder: Folder;
}

/** Decides, for one turn, what goes ahead unasked, and asks about the rest. */
export class Gate {
  constructor(private readonly parts: GateParts) {}

  /** Returns if the action may go ahead. A refusal is thrown, worded for the model. */
  async authorize(action: Action, callId: string): Promise<void> {
    const { policy, folder } = this.parts;
    const { mode, trustsSandbox } = policy.permissions();
    const readsInPlan = mode === "plan" && (await this.onlyReads(action, callId));
    const rules = policy.rules(folder);
    if (mode === "plan" && action.host === undefined && !readsInPlan) {
      // A rule that denies is the reason to give, since it outlasts the plan.
      await rules.objection(action);
      this.requireWritable(action.summary);
    }
    const isFree =
      mode === "yolo" ||
      action.consent === true ||
      (mode === "accept-edits" && action.writes) ||
      (trustsSandbox && action.sandboxed);
    if (!(await this.askIfBound(action, rules, callId))) {
      const missing = isFree || readsInPlan ? [] : await rules.missing(action);
      if (missing.length === 0 || (await this.onlyReads(action, callId))) return;
      await this.decide({ ...shownOf(action), callId, always: { label: labelOf(missing), rules: missing } });
    }
    // The question may have waited while the user forbade what it is about.
    await policy.rules(folder).objection(action);
  }

  requireWritable(summary: string): void {
    if (this.parts.policy.permissions().mode === "plan") throw new ToolError(`Refused: ${summary}. ${PLAN_MODE}`);
  }

  /** Closes what a call asked before a restart and no longer needs to know, as when its file has changed meanwhile. */
  withdrawals(callId: string): EventBody[] {
    return this.askedBy(callId)
      .filter(({ decision }) => decision === null)
      .map(({ id }) => ({ type: "approval.resolved", approvalId: id, decision: "withdrawn" }));
  }

  /** For what only reads. That is free in every mode, unless a rule says otherwise. */
  screen(callId: string): Screen {
    const rules = this.parts.policy.rules(this.parts.folder);
    return {
      restrictionOn: rules.restrictionOn,
      authorize: async (action) => void (await this.askIfBound(action, rules, callId)),
    };
  }

  async ask(question: NonNullable<Question["question"]>, callId: string): Promise<string> {
    const fingerprint = hash("sha256", JSON.stringify(question));
    const answer = await this.decide({
      tool: "ask_user",
      level: "read",
      summary: question.text,
      question,
      callId,
      fingerprint,
    });
    const text = answer.feedback ?? "";
    const choice =
      /^\d$/.test(text.trim()) && !question.choices.includes(text.trim()) && question.choices[Number(text) - 1];
    return choice || text;
  }

  /** For an MCP server's question. It is always put afresh, since the server that got an earlier answer may be gone. */
  elicit(callId: string): AskUser {
    const { approvals, asker, turnId } = this.parts;
    return async (server, question, signal) => {
      const { decision, decidedBy, feedback } = await approvals.ask(
        {
          tool: `mcp:${server}`,
          level: "read",
          summary: question.text,
          question,
          turnId,
          callId,
          fingerprint: randomUUID(),
        },
        { ...asker, signal: AbortSignal.any([asker.signal, signal]) },
        this.withdrawals(callId),
      );
      if (decidedBy === DAEMON_NAME) return undefined;
      return decision === "deny" ? {} : { text: feedback ?? undefined };
    };
  }

  /** A question that was raised about the action, or a no to its call, outweighs any proof. */
  private async onlyReads({ proveReadOnly, fingerprint }: Action, callId: string): Promise<boolean> {
    if (!proveReadOnly) return false;
    const binds = (row: ApprovalRow): boolean =>
      row.fingerprint === fingerprint || (row.decision === "deny" && row.decidedBy !== DAEMON_NAME);
    return !this.askedBy(callId).some(binds) && proveReadOnly();
  }

  /** Asks the questions that no mode and no allow rule can spare. Returns whether there was one. */
  private async askIfBound(action: Action, rules: Rulebook, callId: string): Promise<boolean> {
    const outside = action.outside.length > 0 && `Outside the working folder: ${action.outside.join(", ")}`;
    const warning = [outside, action.consent !== true && action.consent, await rules.objection(action)]
      .filter(Boolean)
      .join(". ");
    if (warning) await this.decide({ ...shownOf(action), callId, warning });
    return warning !== "";
  }

  /** A call that is prepared again, after a restart or because a file moved on, finds the answer that it was given. */
  private async decide(question: Omit<Question, "turnId">): Promise<ApprovalRow> {
    const { approvals, asker, turnId } = this.parts;
    const earlier = this.askedBy(question.callId).filter(({ decision }) => decision !== "withdrawn");
    const same = earlier.find(({ fingerprint }) => fingerprint === question.fingerprint);
    if (!same && earlier.some(({ decision, decidedBy }) => decision === "deny" && decidedBy !== DAEMON_NAME)) {
      throw new Declined(AFTER_DENIAL);
    }
    const answer = await (same
      ? approvals.answerTo(same, asker)
      : approvals.ask({ ...question, turnId }, asker, this.withdrawals(question.callId)));
    if (answer.decision === "allow" || answer.decision === "always") return answer;
    throw refusal(answer, question.question !== undefined);
  }

  private askedBy(callId: string): ApprovalRow[] {
    const { store, asker, turnId } = this.parts;
    return store.approvals.forCall(asker.sessionId, turnId, callId);
  }
}

function shownOf({
  tool,
  level,
  summary,
  fingerprint,
  command,
  diff,
  wholeDiff,
}: Action): Omit<Question, "turnId" | "callId"> {
  return { tool, level, summary, fingerprint, command, diff, wholeDiff };
}

function labelOf(rules: Rule[]): string {
  const [first] = rules;
  if (first?.kind === "writes") return "edits in this folder";
  if (first?.kind === "host") return `pages on ${first.host}`;
  return first?.kind === "tool" ? first.name : describeRules(rules);
}

function refusal({ feedback, decidedBy }: ApprovalRow, isQuestion: boolean): ToolError {
  if (decidedBy === DAEMON_NAME) {
    return isQuestion
      ? new Declined(`No answer: ${NOBODY_TO_ASK}.`, "Decide for yourself, and say what you assumed.")
      : new Declined(
          `Denied: this needs approval, and ${NOBODY_TO_ASK}.`,
          "Do not work around it. Tell the user what you need; they can run Hearth in a terminal, or with --yolo.",
        );
  }
  const refused = isQuestion ? "The user chose not to answer." : "Denied by the user.";
  return feedback
    ? new Declined(`${refused} They said: ${feedback}`)
    : new Declined(refused, "Do not try it another way.");
}
