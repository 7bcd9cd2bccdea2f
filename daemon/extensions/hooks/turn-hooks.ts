import type { CompactionCause } from "../../../protocol/content/event-parts.ts";
import { streamedText } from "../../../protocol/content/reply-text.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import { asData } from "../../../protocol/text.ts";
import { DAEMON_NAME } from "../../log/caller.ts";
import { type Ending, stopped, TurnStopped, type Verdict } from "../../log/ending.ts";
import type { Prompt } from "../../store/prompts.ts";
import type { Store } from "../../store/store.ts";
import type { Hooks } from "./hooks.ts";
import type { Hook, Outcome } from "./run.ts";

const MOST_SENT_BACK = 8;
const STOP_TOPIC = "stop hook";

/** The hooks on the course of a turn. `agent` is set if it is a sub-agent's. */
export class TurnHooks {
  constructor(
    private readonly hooks: Hooks,
    private readonly store: Store,
    private readonly agent: string | undefined,
  ) {}

  /** Runs the hooks for the start of a session, for its going on after a summary, and for the turn's own prompt. */
  async beforeRequest(): Promise<void> {
    const { hooks, agent } = this;
    const { transcript, turnId, sessionId, prompt } = hooks.turn;
    const halt = transcript.last("hook.finished", (event) => event.turnId === turnId && event.verdict === "halted");
    if (halt) throw new TurnStopped(`The hook ${halt.hook} stopped the turn. ${halt.text}`);
    const summary = transcript.last("history.compacted")?.seq;
    const source = summary ? "compact" : "startup";
    const starters = agent ? hooks.on("agentStart", agent) : hooks.on("sessionStart", source);
    const details = { own: { source, agent }, claude: agent ? { agent_id: sessionId, agent_type: agent } : { source } };
    // Context that a rewind has taken out of the conversation is given again.
    const rewinds = transcript.all("session.undone").filter(({ what }) => what !== "files").length;
    for (const hook of starters) {
      const isGiven = transcript.last("context.added", (event) => event.digest === `${hook.command} ${summary}`);
      if (!isGiven)
        await hooks.once(hook, [summary, rewinds], details, (outcome) =>
          contextOf(hook, outcome, `${hook.command} ${summary}`),
        );
    }

    const refusal = await this.refusalOf(prompt);
    if (!refusal) return;
    transcript.appendAs(DAEMON_NAME, { type: "session.undone", turnIds: [turnId], what: "conversation", files: [] });
    throw new TurnStopped(refusal);
  }

  /** Why a hook keeps a prompt from the model, if one does. */
  async refusalOf({ promptId, text, origin = "user" }: Prompt): Promise<string | undefined> {
    const { hooks } = this;
    for (const hook of this.agent || origin === "watch" || origin === "goal" ? [] : hooks.on("prompt")) {
      const outcome = await hooks.once(hook, [promptId], { own: { text }, claude: { prompt: text } }, (said) =>
        contextOf(hook, said),
      );
      if (outcome.verdict === "objected" || outcome.verdict === "halted")
        return `The hook ${hook.name} kept the prompt from the model. ${outcome.text}`;
    }
  }

  /** For when the model would stop. A hook that objects sends it back. */
  async wouldStop(): Promise<Verdict> {
    const { hooks, agent } = this;
    const { transcript, turnId, sessionId } = hooks.turn;
    const wanted = agent ? hooks.on("agentStop", agent) : hooks.on("stop");
    if (wanted.length === 0) return undefined;
    const last = transcript.last("assistant.message");
    const reply = streamedText(last?.blocks ?? []).text;
    const sentBack = transcript
      .all("context.added")
      .filter(({ topic, digest }) => topic === STOP_TOPIC && digest === turnId).length;
    const claude = {
      stop_hook_active: sentBack > 0,
      last_assistant_message: reply,
      ...(agent && { agent_id: sessionId, agent_type: agent }),
    };
    for (const hook of wanted) {
      const { verdict, text } = await hooks.once(hook, [turnId, last?.seq], {
        own: { reply, sentBack, agent },
        claude,
      });
      if (verdict === "halted") return stopped(`The hook ${hook.name} stopped the turn. ${text}`);
      if (verdict !== "objected") continue;
      if (sentBack >= MOST_SENT_BACK)
        return stopped(`The hook ${hook.name} still objects after ${MOST_SENT_BACK} rounds. ${text}`);
      transcript.append({
        type: "context.added",
        topic: STOP_TOPIC,
        digest: turnId,
        text: `The user's hook ${hook.name} says that you are not done: ${asData(text)}`,
      });
      return "go on";
    }
  }

  async beforeCompact(cause: CompactionCause): Promise<void> {
    const trigger = cause === "requested" ? "manual" : "auto";
    for (const hook of this.hooks.on("beforeCompact", trigger))
      await this.hooks.run(hook, { own: { cause }, claude: { trigger } });
  }

  async turnEnded(ending: Ending): Promise<void> {
    for (const hook of this.agent ? [] : this.hooks.on("turnEnd"))
      await this.hooks.run(hook, { own: ending, claude: {} });
  }

  /** The question does not wait for these. */
  inputNeeded(): void {
    for (const hook of this.hooks.on("inputNeeded", "permission_prompt")) {
      const { approvalId, tool, summary } = this.store.approvals.open(this.hooks.turn.sessionId).at(-1) ?? {};
      const claude = { notification_type: "permission_prompt", message: `Hearth needs your permission: ${summary}` };
      this.hooks.inBackground(hook, { own: { approvalId, tool, summary }, claude });
    }
  }
}

function contextOf({ name }: Hook, { verdict, text }: Outcome, digest?: string): EventBody[] {
  if (verdict !== "passed" || !text) return [];
  return [{ type: "context.added", topic: "hook", digest, text: `From the user's hook ${name}:\n${asData(text)}` }];
}
