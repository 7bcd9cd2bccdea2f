import type { ContentBlock, SessionUpdate, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import type { Change, ChangeOf, SessionView } from "../core/view/view.ts";
import { lastingLines } from "../display/lasting.ts";
import { PLAIN } from "../display/style.ts";
import type { EventOf, Image } from "../sdk/index.ts";
import { CheckCards } from "./checks.ts";
import { cardIdOf, cardOf } from "./permissions.ts";
import { announce, fenced, showDiff, verbatim } from "./tool-calls.ts";

const CHUNKS = { text: "agent_message_chunk", thinking: "agent_thought_chunk" } as const;
// Each update replaces a call's content, so live output is sent seldom, and only its end.
const OUTPUT_PAUSE_MS = 100;

export interface FeedOptions {
  view: SessionView;
  /** The session's folder, until an event of the view names one. */
  cwd: string;
  /** The editor is shown nothing of the events up to this `seq`. */
  after: number;
  send(update: SessionUpdate): void;
  /** Whether the editor sent the prompt with this key, and so shows it by itself. */
  isOwnKey(key: string): boolean;
}

/** Turns the changes of a session's view into an editor's updates. */
export class Feed {
  private outputTimer: NodeJS.Timeout | undefined;
  private readonly checks = new CheckCards((update) => this.options.send(update));

  constructor(private readonly options: FeedOptions) {}

  get cwd(): string {
    return this.options.view.cwd ?? this.options.cwd;
  }

  /** Hearth's own words, set apart from the model's. */
  note(text: string): void {
    this.say("text", `\n\n> ${text.replaceAll("\n", "\n> ")}\n\n`);
  }

  show(change: Change): void {
    if (change.type !== "delta" && change.seq <= this.options.after) return;
    this.checks.show(change);
    switch (change.type) {
      case "delta":
        if (change.kind === "output") this.showOutput();
        if (change.kind === "text" || change.kind === "thinking") this.say(change.kind, change.text);
        break;
      case "user.message":
        if (change.origin === "watch") this.note(`From a watch:\n${fenced(change.text)}`);
        else if (!this.isOwn(change)) this.showPrompt(change);
        break;
      case "assistant.message":
        this.showReply(change);
        break;
      case "assistant.withdrawn":
        if (change.wasStreamed) this.note("That reply was withdrawn.");
        break;
      case "tool.started":
        this.update({ toolCallId: change.callId, title: change.summary, status: "in_progress" });
        break;
      case "tool.finished":
        this.showResult(change);
        break;
      case "approval.requested":
        this.showApproval(change);
        break;
      case "approval.resolved":
        this.closeApproval(change);
        break;
      case "plan.updated":
        this.options.send({
          sessionUpdate: "plan",
          entries: change.steps.map(({ step, status }) => ({ content: step, status, priority: "medium" })),
        });
        break;
      case "session.updated":
        if (change.title) this.options.send({ sessionUpdate: "session_info_update", title: change.title });
        break;
      case "session.undone":
        this.note(`Undone: ${change.what === "both" ? "files and conversation" : change.what}.`);
        break;
      case "request.retrying":
        this.note(`Trying again: ${change.reason}`);
        break;
      case "history.compacted":
        this.note("The conversation was replaced with a summary.");
        break;
      case "notice":
        this.note(change.text);
        break;
      case "turn.ended":
        // The editor learns how its own prompt ended from the response.
        if (change.reason && (!this.isOwn(change) || change.stoppedBy)) this.note(change.reason);
    }
    // A check has its card.
    const lines = change.type === "goal.checked" ? [] : lastingLines(change, PLAIN);
    if (lines.length > 0) this.note(fenced(lines.join("\n")));
  }

  private showPrompt({ text, images = [], promptId }: EventOf<"user.message">): void {
    for (const content of [{ type: "text" as const, text }, ...images.map(imageBlock)])
      this.options.send({ sessionUpdate: "user_message_chunk", content, messageId: promptId });
  }

  private showReply({ blocks, rest }: ChangeOf<"assistant.message">): void {
    for (const kind of ["thinking", "text"] as const) this.say(kind, rest[kind]);
    for (const block of blocks) {
      if (block.type === "tool_call") this.options.send({ sessionUpdate: "tool_call", ...announce(block, this.cwd) });
    }
  }

  private showResult({ callId, ok, summary, text, diff, images = [] }: EventOf<"tool.finished">): void {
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
    if (card.toolCallId === event.approvalId) this.options.send({ sessionUpdate: "tool_call", ...card });
    else this.update(card);
  }

  /** Editors that ignore a cancelled request still drop its buttons when the call moves on. */
  private closeApproval({ approvalId, decision, request }: ChangeOf<"approval.resolved">): void {
    if (!request || request.seq <= this.options.after) return;
    const toolCallId = cardIdOf(request);
    const isAllowed = decision === "allow" || decision === "always";
    if (toolCallId === approvalId) this.update({ toolCallId, status: isAllowed ? "completed" : "failed" });
    else if (isAllowed) this.update({ toolCallId, status: "in_progress" });
  }

  private showOutput(): void {
    const { view, after } = this.options;
    const call = view.runningCall;
    if (!this.checks.open && (!call?.start || call.start.seq <= after)) return;
    this.outputTimer ??= setTimeout(() => {
      this.outputTimer = undefined;
      const { callId = this.checks.open, output = view.activity.output } = view.runningCall ?? {};
      if (callId && output) this.update({ toolCallId: callId, content: [verbatim(output.toWellFormed())] });
    }, OUTPUT_PAUSE_MS);
  }

  private isOwn({ key }: { key?: string }): boolean {
    return key !== undefined && this.options.isOwnKey(key);
  }

  private update(card: ToolCallUpdate): void {
    this.options.send({ sessionUpdate: "tool_call_update", ...card });
  }

  private say(kind: keyof typeof CHUNKS, text: string): void {
    if (text) this.options.send({ sessionUpdate: CHUNKS[kind], content: { type: "text", text } });
  }
}

function imageBlock({ mediaType, data }: Image): ContentBlock {
  return { type: "image", mimeType: mediaType, data };
}
