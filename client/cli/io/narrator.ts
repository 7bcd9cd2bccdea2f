import { streamedText } from "../../../protocol/content/reply-text.ts";
import { colourDiff } from "../../display/approval.ts";
import { requestLine } from "../../display/cost.ts";
import { followupLines } from "../../display/followups.ts";
import { compactedLine, duration, shortId, spawnedLine, toolLines } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { ServerSearches } from "../../display/server-search.ts";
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
  private shown = { text: 0, thinking: 0 };
  private unfinishedLine: NodeJS.WriteStream | undefined;
  private asked: EventOf<"approval.requested"> | undefined;
  private readonly searches = new ServerSearches();
  private stopCountdown: (() => void) | undefined;

  constructor(private readonly options: NarratorOptions) {}

  delta({ kind, text }: Pick<Delta, "kind" | "text">): void {
    this.endCountdown();
    if (kind === "text" && this.options.streams) this.write(process.stdout, printable(text));
    else if (kind === "thinking" && this.options.thinking) this.write(process.stderr, style.dim(printable(text)));
    else return;
    this.shown[kind] += text.length;
  }

  event(event: SessionEvent): void {
    this.endCountdown();
    if (event.type === "assistant.message") this.reply(event);
    else if (event.type === "assistant.withdrawn") this.withdrawn(event);
    else if (event.type === "request.served" && this.options.verbose) this.line(style.dim(requestLine(event)));
    else if (event.type === "request.retrying") this.retrying(event);
    else if (event.type === "tool.started" && this.options.verbose)
      this.line(style.dim(`… ${printableLine(event.summary)}`));
    else if (event.type === "history.compacting") this.line(style.dim("Summarising the conversation to make room…"));
    else if (event.type === "history.compacted") this.line(style.dim(compactedLine(event)));
    else if (event.type === "agent.spawned") this.line(spawnedLine(event, style));
    else if (event.type === "tool.finished") this.result(event);
    else if (event.type === "approval.requested") this.requested(event);
    else if (event.type === "approval.resolved") this.resolved(event);
    else if (event.type === "followups.suggested") this.line(followupLines(event).join("\n"));
    else if (event.type === "notice")
      this.line((event.level === "warning" ? style.yellow : style.dim)(printable(event.text)));
  }

  line(text: string): void {
    this.endCountdown();
    this.endLine();
    process.stderr.write(`${text}\n`);
  }

  private reply(event: EventOf<"assistant.message">): void {
    const { text, thinking } = streamedText(event.blocks);
    this.finishReply(text, thinking);
    for (const line of this.searches.lines(event.blocks, style)) this.line(line);
    const isInterim = event.blocks.some((block) => block.type === "tool_call");
    // The text of a last reply is left for stdout, but the notes on its searches are not.
    const progress = isInterim ? text : streamedText(event.blocks.filter(({ type }) => type !== "text")).text;
    if (!this.options.streams && progress.trim()) this.line(printable(progress.trim()));
  }

  /** Shows whatever of a reply did not arrive as deltas. */
  private finishReply(text: string, thinking: string): void {
    this.delta({ kind: "thinking", text: thinking.slice(this.shown.thinking) });
    this.delta({ kind: "text", text: text.slice(this.shown.text) });
    this.shown = { text: 0, thinking: 0 };
    this.endLine();
  }

  private result(event: EventOf<"tool.finished">): void {
    if (event.tool === "suggest_followups" && event.ok) return;
    this.line(toolLines(event, style).join("\n"));
    if (!this.options.verbose) return;
    const lines = event.diff
      ? colourDiff(event.diff, style)
      : printable(event.text).trimEnd().split("\n").map(style.dim);
    this.line(lines.map((line) => `  ${line}`).join("\n"));
  }

  private withdrawn({ text, thinking }: EventOf<"assistant.withdrawn">): void {
    this.finishReply(text, thinking);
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
    this.asked = event;
    this.endLine();
    if (this.options.askingAs) return;
    const text = `Waiting for an answer to: ${printableLine(event.summary)} (hearth approve ${shortId(event.approvalId)})`;
    // One that is refused for want of anybody to ask is closed in the same breath, and was never waited for.
    setImmediate(() => this.asked === event && this.line(style.yellow(text)));
  }

  private resolved({ decision, by }: EventOf<"approval.resolved">): void {
    const { asked } = this;
    this.asked = undefined;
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
