import type { ContentBlock, SessionUpdate, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import { streamedText } from "../../protocol/content/reply-text.ts";
import { endsPartialReply } from "../../protocol/events/partial-reply.ts";
import type { Delta, EventOf, Image, SessionEvent } from "../sdk/index.ts";
import { cardOf } from "./permissions.ts";
import { announce, showDiff, verbatim } from "./tool-calls.ts";

const CHUNKS = { text: "agent_message_chunk", thinking: "agent_thought_chunk" } as const;
// Each update replaces a call's content, so live output is sent seldom, and only its end.
const OUTPUT_PAUSE_MS = 100;
const OUTPUT_KEPT = 4000;

/** Turns a session's events and deltas into an editor's updates. */
export class Feed {
  private streamed = { text: 0, thinking: 0 };
  private readonly cardOfApproval = new Map<string, string>();
  private running: { callId: string; output: string; timer?: NodeJS.Timeout } | undefined;
  /** The prompts that the editor sent, and so shows by itself. */
  private readonly own = new Set<string>();

  constructor(
    public cwd: string,
    private readonly send: (update: SessionUpdate) => void,
    private readonly isOwnKey: (key: string) => boolean,
  ) {}

  delta({ kind, text }: Delta): void {
    if (kind === "output") this.showOutput(text);
    if (kind !== "text" && kind !== "thinking") return;
    this.streamed[kind] += text.length;
    this.say(kind, text);
  }

  event(event: SessionEvent): void {
    this.show(event);
    if (endsPartialReply(event.type)) this.streamed = { text: 0, thinking: 0 };
  }

  /** Hearth's own words, set apart from the model's. */
  note(text: string): void {
    this.say("text", `\n\n> ${text.replaceAll("\n", "\n> ")}\n\n`);
  }

  private show(event: SessionEvent): void {
    switch (event.type) {
      case "prompt.queued":
        if (event.key && this.isOwnKey(event.key)) this.own.add(event.promptId);
        break;
      case "user.message":
        if (this.own.has(event.promptId)) break;
        for (const content of [{ type: "text" as const, text: event.text }, ...(event.images ?? []).map(imageBlock)])
          this.send({ sessionUpdate: "user_message_chunk", content, messageId: event.promptId });
        break;
      case "assistant.message":
        this.showReply(event);
        break;
      case "assistant.withdrawn":
        if (this.streamed.text > 0) this.note("That reply was withdrawn.");
        break;
      case "tool.started":
        this.running = { callId: event.callId, output: "" };
        this.update({ toolCallId: event.callId, title: event.summary, status: "in_progress" });
        break;
      case "tool.finished":
        this.showResult(event);
        break;
      case "approval.requested":
        this.showApproval(event);
        break;
      case "approval.resolved":
        this.closeApproval(event);
        break;
      case "plan.updated":
        this.send({
          sessionUpdate: "plan",
          entries: event.steps.map(({ step, status }) => ({ content: step, status, priority: "medium" })),
        });
        break;
      case "session.updated":
        this.cwd = event.cwd ?? this.cwd;
        if (event.title) this.send({ sessionUpdate: "session_info_update", title: event.title });
        break;
      case "session.undone":
        this.note(`Undone: ${event.what === "both" ? "files and conversation" : event.what}.`);
        break;
      case "request.retrying":
        this.note(`Trying again: ${event.reason}`);
        break;
      case "history.compacted":
        this.note("The conversation was replaced with a summary.");
        break;
      case "notice":
        this.note(event.text);
        break;
      case "turn.ended":
        // The editor learns how its own prompt ended from the response.
        if (event.reason && (!this.own.has(event.turnId) || event.stoppedBy)) this.note(event.reason);
    }
  }

  private showReply({ blocks }: EventOf<"assistant.message">): void {
    const whole = streamedText(blocks);
    for (const kind of ["thinking", "text"] as const) this.say(kind, whole[kind].slice(this.streamed[kind]));
    for (const block of blocks) {
      if (block.type === "tool_call") this.send({ sessionUpdate: "tool_call", ...announce(block, this.cwd) });
    }
  }

  private showResult({ callId, ok, summary, text, diff, images = [] }: EventOf<"tool.finished">): void {
    if (this.running?.callId === callId) this.running = undefined;
    const changes = diff ? showDiff(diff, this.cwd) : undefined;
    const pictures = images.map((image): ToolCallContent => ({ type: "content", content: imageBlock(image) }));
    this.update({
      toolCallId: callId,
      title: summary,
      status: ok ? "completed" : "failed",
      ...(changes && { kind: "edit", locations: changes.locations }),
      content: [...(changes?.content ?? []), verbatim(text), ...pictures],
    });
  }

  private showApproval(event: EventOf<"approval.requested">): void {
    const card = cardOf(event, this.cwd);
    this.cardOfApproval.set(event.approvalId, card.toolCallId);
    if (event.agent) this.send({ sessionUpdate: "tool_call", ...card });
    else this.update(card);
  }

  /** Editors that ignore a cancelled request still drop its buttons when the call moves on. */
  private closeApproval({ approvalId, decision }: EventOf<"approval.resolved">): void {
    const toolCallId = this.cardOfApproval.get(approvalId);
    this.cardOfApproval.delete(approvalId);
    const isAllowed = decision === "allow" || decision === "always";
    if (toolCallId === approvalId) this.update({ toolCallId, status: isAllowed ? "completed" : "failed" });
    else if (toolCallId && isAllowed) this.update({ toolCallId, status: "in_progress" });
  }

  private showOutput(text: string): void {
    const { running } = this;
    if (!running) return;
    running.output = (running.output + text).slice(-OUTPUT_KEPT);
    running.timer ??= setTimeout(() => {
      running.timer = undefined;
      if (this.running === running)
        this.update({ toolCallId: running.callId, content: [verbatim(running.output.toWellFormed())] });
    }, OUTPUT_PAUSE_MS);
  }

  private update(card: ToolCallUpdate): void {
    this.send({ sessionUpdate: "tool_call_update", ...card });
  }

  private say(kind: keyof typeof CHUNKS, text: string): void {
    if (text) this.send({ sessionUpdate: CHUNKS[kind], content: { type: "text", text } });
  }
}

function imageBlock({ mediaType, data }: Image): ContentBlock {
  return { type: "image", mimeType: mediaType, data };
}
