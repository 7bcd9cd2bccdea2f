import { PLAN_CHOICES, PLAN_QUESTION } from "../../protocol/content/plan-choice.ts";
import type { EventBody, EventOf } from "../../protocol/events/events.ts";
import { usedBy } from "../agent/compaction/compact.ts";
import { userWords } from "../agent/compaction/cut.ts";
import type { PlanEnding } from "../agent/context.ts";
import type { ModelContext } from "../agent/model/ask.ts";
import type { Policy } from "../approvals/policy.ts";
import type { TurnHooks } from "../extensions/hooks/turn-hooks.ts";
import { leadOf } from "../log/family.ts";
import { prefixTokens, textTokens } from "../providers/common/tokens.ts";
import type { ApprovalRow } from "../store/rights/approvals.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";
import { TurnClients } from "./turn-clients.ts";

const MOST_QUOTED_TOKENS = 20_000;
const TOPIC = "plan choice";
const START = "The user accepted your plan. Carry it out now.";
const REVISE = "Revise your plan, and present all of it again. The user said: ";

/** The question that ends a turn in plan mode. It is an approval, so only the user answers it, and it outlives the daemon. */
export class PlanChoice implements PlanEnding {
  constructor(
    private readonly services: TurnServices,
    private readonly turn: ScheduledTurn,
    private readonly policy: Policy,
    private readonly hooks: TurnHooks,
  ) {}

  wasOffered(): boolean {
    return this.offered() !== undefined;
  }

  async offer(model: ModelContext): Promise<boolean> {
    const { turnId, prompt, transcript } = this.turn;
    const { approvals } = this.services;
    const earlier = this.offered();
    if (!earlier && !this.endsInPlan()) return false;
    const clients = new TurnClients(this.services, this.turn);
    if (!earlier && !clients.hasApprover()) return this.sayHowToGoOn();

    const asker = clients.asker(() => this.hooks.inputNeeded());
    const text = "Start on this plan?";
    const question = { text, choices: Object.values(PLAN_CHOICES) };
    const callId = this.questionId();
    const { decision, feedback, decidedBy } = await (earlier
      ? approvals.answerTo(earlier, asker)
      : approvals.ask(
          { turnId, callId, tool: PLAN_QUESTION, level: "read", summary: text, fingerprint: callId, question },
          asker,
          [],
        ));

    const said = feedback?.trim();
    // A client that allows or denies everything unread has chosen nothing.
    if (!said) return this.sayHowToGoOn();
    const choice = decision === "deny" ? undefined : choiceIn(said);
    if (choice === "revise") return false;
    if (choice) {
      transcript.appendAs(decidedBy ?? prompt.by, this.policy.endOfPlanning());
      transcript.append(...this.policy.news(transcript), ...(choice === "fresh" ? [this.freshContext(model)] : []));
    }
    transcript.append({ type: "context.added", topic: TOPIC, text: choice ? START : REVISE + said });
    return true;
  }

  private endsInPlan(): boolean {
    const { sessionId, prompt } = this.turn;
    if (this.policy.permissions().mode !== "plan" || prompt.role !== "user" || prompt.outputSchema) return false;
    return leadOf(this.services.store, this.turn).sessionId === sessionId && this.planText() !== "";
  }

  private questionId(): string {
    return `plan-${this.turn.transcript.last("assistant.message")?.seq}`;
  }

  private offered(): ApprovalRow | undefined {
    const { sessionId, turnId } = this.turn;
    return this.services.store.approvals.forCall(sessionId, turnId, this.questionId())[0];
  }

  private planText(): string {
    const { transcript, turnId } = this.turn;
    const reply = transcript.last("assistant.message", (event) => event.turnId === turnId && textOf(event) !== "");
    return reply ? textOf(reply) : "";
  }

  private sayHowToGoOn(): false {
    const run = `hearth run -s ${this.turn.sessionId.slice(0, 8)}`;
    const text = `Still in plan mode. To start: ${run} --mode ask "Carry out the plan". To revise: ${run} "WHAT TO CHANGE"`;
    this.turn.transcript.append({ type: "notice", level: "info", text });
    return false;
  }

  /** A compaction whose summary is the plan, so it takes no request. */
  private freshContext(model: ModelContext): EventBody {
    const { transcript, turnId } = this.turn;
    const steps = transcript.last("plan.updated")?.steps.map(({ step, status }) => `- ${step} (${status})`) ?? [];
    const summary = [this.planText(), ...steps].join("\n");
    const words = [...userWords(transcript.events, MOST_QUOTED_TOKENS), ...this.answers()];
    const { system, tools } = prefixTokens(model.prefix);
    return {
      type: "history.compacted",
      turnId,
      cause: "requested",
      summary,
      userWords: words,
      keptMessages: 0,
      tokensBefore: usedBy(model),
      tokensAfter: system + tools + textTokens(summary + words.join("")),
    };
  }

  /** What the user said outside prompts: revisions, and answers to the model's questions. */
  private answers(): string[] {
    return this.turn.transcript.events.flatMap((event) => {
      if (event.type === "tool.finished" && event.tool === "ask_user" && event.ok)
        return `${event.summary}\n${event.text}`;
      const isRevision = event.type === "context.added" && event.topic === TOPIC && event.text.startsWith(REVISE);
      return isRevision ? event.text.slice(REVISE.length) : [];
    });
  }
}

/** A choice is given by its number, its text or its name. */
function choiceIn(answer: string): string | undefined {
  const said = answer
    .toLowerCase()
    .replace(/^y(es)?$/, "start")
    .replace(/^no?$/, "revise");
  return Object.entries(PLAN_CHOICES).find(([name, text], index) =>
    [name, text.toLowerCase(), `${index + 1}`].includes(said),
  )?.[0];
}

function textOf({ blocks }: EventOf<"assistant.message">): string {
  return blocks
    .flatMap((block) => (block.type === "text" ? block.text : []))
    .join("\n")
    .trim();
}
