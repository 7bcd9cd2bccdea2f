import { streamedText } from "../../../protocol/content/reply-text.ts";
import { applyDelta, applyEvent, createView } from "../../core/view/reducer.ts";
import type { Change, ChangeOf, ReplyText } from "../../core/view/view.ts";
import { requestLine } from "../../display/cost.ts";
import {
  compactedLine,
  duration,
  followupLines,
  shortId,
  spawnedLine,
  toolLines,
  unnamedToolLine,
} from "../../display/format.ts";
import { checkingLine, lastingLines } from "../../display/lasting.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { briefRows, unfitted, wholeRows } from "../../display/result.ts";
import { searchLines } from "../../display/server-search.ts";
import type { Delta, EventOf, SessionEvent } from "../../sdk/index.ts";
import { startCountdown } from "./countdown.ts";
import { errorStyle as style } from "./output.ts";

export interface NarratorOptions {
  /** Replies go to stdout as they arrive. Otherwise stdout is left for the final answer. */
  streams: boolean;
  thinking?: boolean;
  verbose?: boolean;
  /** This client's name, if a person at it is being asked. */
  askingAs?: string;
}

/** Tells a session's events as plain lines: replies on stdout, and everything else on stderr. */
export class Narrator {
  readonly view = createView();
  private unfinishedLine: NodeJS.WriteStream | undefined;
  /** The request that the person was asked, for as long as no line stands below it. */
  private asked: EventOf<"approval.requested"> | undefined;
  private stopCountdown: (() => void) | undefined;

  constructor(private readonly options: NarratorOptions) {}

  delta(delta: Delta): void {
    this.show(applyDelta(this.view, delta));
  }

  event(event: SessionEvent): void {
    this.show(applyEvent(this.view, event));
  }

  show(change: Change): void {
    this.endCountdown();
    if (change.type === "delta") this.stream(change.kind, change.text);
    else if (change.type === "assistant.message") this.reply(change);
    else if (change.type === "assistant.withdrawn") this.withdrawn(change);
    else if (change.type === "request.served" && this.options.verbose) this.line(style.dim(requestLine(change)));
    else if (change.type === "request.retrying") this.retrying(change);
    else if (change.type === "tool.started" && this.options.verbose)
      this.line(style.dim(`… ${printableLine(change.summary)}`));
    else if (change.type === "history.compacting") this.line(style.dim("Summarising the conversation to make room…"));
    else if (change.type === "history.compacted") this.line(style.dim(compactedLine(change)));
    else if (change.type === "agent.spawned") this.line(spawnedLine(change, style));
    else if (change.type === "tool.finished") this.result(change);
    else if (change.type === "approval.requested") this.requested(change);
    else if (change.type === "approval.resolved") this.resolved(change);
    else if (change.type === "followups.suggested") this.line(followupLines(change).join("\n"));
    else if (change.type === "notice")
      this.line((change.level === "warning" ? style.yellow : style.dim)(printable(change.text)));
    else if (change.type === "goal.checking") this.line(style.dim(checkingLine(change)));
    // The receipt is left to the caller, which has more to say of a turn's end.
    else if (change.type !== "turn.ended") this.lines(lastingLines(change, style));
  }

  lines(lines: string[]): void {
    if (lines.length > 0) this.line(lines.join("\n"));
  }

  line(text: string): void {
    this.asked = undefined;
    this.endCountdown();
    this.endLine();
    process.stderr.write(`${text}\n`);
  }

  private stream(kind: Delta["kind"], text: string): void {
    if (kind === "text" && this.options.streams) this.write(process.stdout, printable(text));
    else if (kind === "thinking" && this.options.thinking) this.write(process.stderr, style.dim(printable(text)));
  }

  private reply(event: ChangeOf<"assistant.message">): void {
    this.finishReply(event.rest);
    for (const line of searchLines(event, style)) this.line(line);
    const isInterim = event.blocks.some((block) => block.type === "tool_call");
    // The text of a last reply is left for stdout, but the notes on its searches are not.
    const progress = streamedText(event.blocks.filter(({ type }) => isInterim || type !== "text")).text;
    if (!this.options.streams && progress.trim()) this.line(printable(progress.trim()));
  }

  private finishReply({ text, thinking }: ReplyText): void {
    this.stream("thinking", thinking);
    this.stream("text", text);
    this.endLine();
  }

  private result(event: EventOf<"tool.finished">): void {
    if (event.tool === "suggest_followups" && event.ok) return;
    const { asked } = this;
    const isNamed = asked?.callId === event.callId && asked.summary === event.summary;
    this.line(isNamed ? unnamedToolLine(event, style) : toolLines(event, style).join("\n"));
    if (this.options.verbose) this.lines(wholeRows(event, style).flatMap(unfitted));
    // A log or a script gets one line for each call. A person has seen the diff that they were asked about.
    else if (process.stderr.isTTY && !(event.diff && asked?.diff?.includes(event.diff)))
      this.lines(briefRows(event, style).flatMap(unfitted));
  }

  private withdrawn({ text, rest }: ChangeOf<"assistant.withdrawn">): void {
    this.finishReply(rest);
    if (text && !this.options.streams) this.line(style.dim(printable(text)));
    if (text) this.line(style.dim("(That reply was not finished, and is withdrawn.)"));
  }

  private retrying({ reason, attempt, delayMs, at }: EventOf<"request.retrying">): void {
    this.line(
      style.yellow(`${printableLine(reason).replace(/(?<![.!?])$/, ".")} Retry ${attempt} in ${duration(delayMs)}.`),
    );
    if (process.stderr.isTTY && at + delayMs > Date.now()) this.stopCountdown = startCountdown(at + delayMs);
  }

  private endCountdown(): void {
    this.stopCountdown?.();
    this.stopCountdown = undefined;
  }

  private requested(event: EventOf<"approval.requested">): void {
    this.endLine();
    if (this.options.askingAs) {
      this.asked = event;
      return;
    }
    const text = `Waiting for an answer to: ${printableLine(event.summary)} (hearth approve ${shortId(event.approvalId)})`;
    // A request that is refused for want of anybody to ask is closed at once, and was never waited for.
    setImmediate(() => this.view.questions.has(event.approvalId) && this.line(style.yellow(text)));
  }

  private resolved({ decision, by, request: asked }: ChangeOf<"approval.resolved">): void {
    if (decision === "withdrawn" || by === this.options.askingAs) return;
    if (by !== "hearth") {
      this.line(style.dim(`${decision === "deny" ? "Denied" : "Allowed"} by ${printableLine(by)}.`));
    } else if (!asked?.question) {
      const wayOut = asked?.always
        ? "Run it in a terminal, or pass --yolo."
        : "Run it in a terminal, or detached with -d.";
      if (asked?.warning) this.line(style.yellow(printableLine(asked.warning)));
      this.line(style.yellow(`Denied, because there is no terminal to ask for approval on. ${wayOut}`));
    }
  }

  private write(stream: NodeJS.WriteStream, text: string): void {
    if (text === "" || text === style.dim("")) return;
    if (this.unfinishedLine !== stream) this.endLine();
    stream.write(text);
    this.unfinishedLine = text.endsWith("\n") ? undefined : stream;
  }

  private endLine(): void {
    this.unfinishedLine?.write("\n");
    this.unfinishedLine = undefined;
  }
}
