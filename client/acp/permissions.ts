import { once } from "node:events";
import type { AgentContext, PermissionOption, RequestPermissionRequest, ToolCall } from "@agentclientprotocol/sdk";
import type { ApprovalRequest } from "../../protocol/content/event-parts.ts";
import { PLAN_CHOICES, PLAN_QUESTION } from "../../protocol/content/plan-choice.ts";
import { GATHER_CALL } from "../../protocol/events/call-ids.ts";
import { visible } from "../display/printable.ts";
import type { Answer, Approval } from "../sdk/index.ts";
import { kindOf, showDiff, verbatim } from "./tool-calls.ts";

export interface Asking {
  editor: AgentContext;
  sessionId: string;
  cwd: string;
  hasForms: boolean;
  /** Aborted when the approval is closed elsewhere. */
  signal: AbortSignal;
}

type Offer = Pick<PermissionOption, "name" | "kind"> & { id: string; answer: Answer };

/** The `callId` of a request to run a goal's check, which no tool call stands behind. */
const GOAL_CHECK = "goal";
const IN_CHAT = "The user will answer in their next message. Repeat the question, and end your turn.";

/** All that a person must see before answering. A sub-agent's call is not in this thread, so it gets a card of its own. */
export function cardOf(approval: ApprovalRequest, cwd: string): ToolCall {
  const { agent, tool, summary, command, diff, warning, question } = approval;
  const changes = diff ? showDiff(diff, cwd) : undefined;
  return {
    toolCallId: cardIdOf(approval),
    title: agent ? `${agent}: ${summary}` : summary,
    kind: diff ? "edit" : tool === PLAN_QUESTION ? "switch_mode" : kindOf(tool),
    status: "pending",
    locations: changes?.locations,
    content: [
      ...(warning ? [verbatim(warning)] : []),
      ...(question ? [verbatim(question.text)] : []),
      ...(command === undefined ? [] : [verbatim(visible(command), "sh")]),
      ...(changes?.content ?? []),
    ],
  };
}

/** A request that the editor dismisses decides nothing: it stays open for other clients. */
export function askEditor(approval: Approval, asking: Asking): Promise<Answer> {
  const form = asking.hasForms && approval.tool !== PLAN_QUESTION && approval.question;
  const answer = form ? askInForm(form, asking) : offer(approval, asking);
  // An editor need not reply to a request that was withdrawn.
  return Promise.race([answer, once(asking.signal, "abort").then(() => undefined)]);
}

async function offer(approval: Approval, { editor, sessionId, cwd, signal }: Asking): Promise<Answer> {
  const offers = offersFor(approval);
  const options = offers.map(({ id, name, kind }) => ({ optionId: id, name, kind }));
  const request: RequestPermissionRequest = { sessionId, toolCall: cardOf(approval, cwd), options };
  const { outcome } = await editor.request("session/request_permission", request, { cancellationSignal: signal });
  if (outcome.outcome === "cancelled") return undefined;
  const chosen = offers.find(({ id }) => id === outcome.optionId);
  if (!chosen) throw new Error(`The editor chose ${outcome.optionId}, which was not offered.`);
  return chosen.answer;
}

function offersFor({ tool, question, always }: Approval): Offer[] {
  if (question) {
    const choices = question.choices.map(
      (name, index): Offer => ({
        id: `choice-${index + 1}`,
        name,
        kind: tool === PLAN_QUESTION && name === PLAN_CHOICES.revise ? "reject_once" : "allow_once",
        answer: { decision: "allow", feedback: name },
      }),
    );
    if (tool === PLAN_QUESTION) return choices;
    return [
      ...choices,
      { id: "chat", name: "Answer in the chat", kind: "reject_once", answer: { decision: "deny", feedback: IN_CHAT } },
    ];
  }
  const offers: Offer[] = [{ id: "allow", name: "Allow", kind: "allow_once", answer: "allow" }];
  if (always)
    offers.push({ id: "always", name: `Always allow ${always.label}`, kind: "allow_always", answer: "always" });
  return [...offers, { id: "deny", name: "Reject", kind: "reject_once", answer: "deny" }];
}

async function askInForm(
  { text, choices }: NonNullable<Approval["question"]>,
  { editor, sessionId, signal }: Asking,
): Promise<Answer> {
  const description = choices.map((choice, index) => `${index + 1}. ${choice}`).join("\n") || undefined;
  const reply = await editor.request(
    "elicitation/create",
    {
      mode: "form",
      sessionId,
      message: text,
      requestedSchema: {
        type: "object",
        properties: { answer: { type: "string", title: "Answer", description } },
        required: ["answer"],
      },
    },
    { cancellationSignal: signal },
  );
  const given = reply.action === "accept" && (reply.content as { answer?: unknown } | undefined)?.answer;
  return typeof given === "string" && given.trim() ? { decision: "allow", feedback: given } : "deny";
}

export function cardIdOf({ agent, tool, approvalId, callId }: ApprovalRequest): string {
  const hasNoCall = tool === PLAN_QUESTION || callId === GOAL_CHECK || callId.startsWith(GATHER_CALL);
  return agent || hasNoCall ? approvalId : callId;
}
