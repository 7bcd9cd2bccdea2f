import { visibleWidth } from "@earendil-works/pi-tui";
import { head, plural, tail } from "../../../protocol/text.ts";
import type { Change, ChangeOf, ReplyText } from "../../core/view/view.ts";
import { requestLine } from "../../display/cost.ts";
import { closingLine, compactedLine, duration, followupLines, spawnedLine } from "../../display/format.ts";
import { lastingLines } from "../../display/lasting.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { searchLines } from "../../display/server-search.ts";
import type { Approval, Delta, EventOf } from "../../sdk/index.ts";
import { clip, wrap } from "../text/lines.ts";
import { MarkdownStream } from "../text/markdown-stream.ts";
import { style } from "../text/theme.ts";
import { isShownOtherwise, requestLines, resultLines } from "./call-lines.ts";
import { promptLines, typedLines } from "./prompt-lines.ts";

const PLAN_MARKS = { pending: "○", in_progress: "◐", completed: "●" } as const;

export interface FeedOptions {
  thinking: boolean;
  verbose: boolean;
  /** This client's name. */
  self: string;
}

/** A blank line sets apart what differs in kind. */
type Kind = "prompt" | "thinking" | "reply" | "work" | "plan" | "receipt";

/** Turns the changes of a session's view into finished lines, each given to `print` once and never changed. */
export class Feed {
  private reply = new MarkdownStream();
  private thought = "";
  /** The limits of a goal, which wait to stand under its prompt. */
  private goal: string[] = [];
  /** The request that was printed last, for as long as nothing but its answer stands below it. */
  private above: (Approval & { isDenied?: boolean }) | undefined;
  /** The diffs that have been shown for approval since the last reply. */
  private knownDiffs: string[] = [];
  private last: Kind | undefined;

  constructor(
    private readonly options: FeedOptions,
    private readonly out: { readonly width: number; print(lines: string[]): void },
    /** The ids of the reverts so far, which tell what an undo took back. */
    readonly reverts = new Set<string>(),
  ) {}

  /** The unfinished end of the reply. */
  preview(): string[] {
    const { width } = this.out;
    const kind = this.thought ? "thinking" : "reply";
    const lines = this.thought ? thoughtLines(tail(this.thought, 2000), width) : this.reply.preview(width);
    return lines.length > 0 && this.last !== kind ? ["", ...lines] : lines;
  }

  show(change: Change): void {
    switch (change.type) {
      case "delta":
        return this.stream(change.kind, change.text);
      case "user.message":
        this.last = undefined;
        this.emit("prompt", promptLines(change, this.options, this.out.width));
        return this.emit(
          "prompt",
          this.goal.splice(0).flatMap((line) => wrap(line, this.out.width, "  ")),
        );
      case "turn.started":
        this.goal = lastingLines(change, style);
        return;
      case "assistant.message":
        this.knownDiffs = [];
        this.above = undefined;
        this.finishReply(change.rest);
        return this.say(searchLines(change, style));
      case "assistant.withdrawn":
        this.finishReply(change.rest);
        return this.note(change.text && "That reply was not finished, and is withdrawn.");
      case "request.served":
        return this.note(this.options.verbose ? requestLine(change) : "");
      case "request.retrying":
        return this.note(`${change.reason} (retry ${change.attempt}, after ${duration(change.delayMs)})`, style.yellow);
      case "history.compacted":
        if (change.cause === "requested" || this.options.verbose) this.finishReply({ text: change.summary });
        return this.note(compactedLine(change));
      case "plan.updated":
        return this.emit("plan", planLines(change.steps, this.out.width));
      case "agent.spawned":
        return this.say([clip(spawnedLine(change, style), this.out.width)]);
      case "tool.finished":
        return this.result(change);
      case "approval.resolved":
        return this.decided(change);
      case "followups.suggested":
        return this.say(followupLines(change).flatMap((line) => wrap(line, this.out.width)));
      case "review.reverted":
        this.reverts.add(change.revertId);
        return this.say(this.lasting(change));
      case "session.undone":
        return this.note(
          `${change.by === this.options.self ? "You" : change.by} took back ${undone(change, this.reverts)}.`,
        );
      case "notice":
        return this.note(change.text, change.level === "warning" ? style.yellow : style.dim);
      case "turn.ended":
        return this.ended(change);
      case "turn.paused":
      case "turn.sleeping":
      case "turn.resumed":
        // What the last daemon streamed is not continued.
        this.finishReply({});
        return this.say(this.lasting(change));
      default:
        return this.say(this.lasting(change));
    }
  }

  /** Prints lines that are ready for the terminal. */
  say(lines: string[]): void {
    this.emit("work", lines);
  }

  note(text: string, paint = style.dim): void {
    if (text) this.say(wrap(printable(text), this.out.width).map(paint));
  }

  /** Shows what is to be approved or answered. */
  request(approval: Approval): void {
    this.last = undefined;
    this.say(requestLines(approval, this.out.width));
    this.above = { ...approval };
    if (approval.diff) this.knownDiffs.push(approval.diff);
  }

  /** Shows what the user typed. */
  echo(text: string, lead = "›"): void {
    this.last = undefined;
    this.emit("prompt", typedLines(text, this.out.width, lead));
  }

  private ended(end: ChangeOf<"turn.ended">): void {
    const isOwn = end.by === this.options.self;
    // A prompt that leaves the queue ends in the middle of another turn's reply.
    if (!end.wasRunning && end.status === "cancelled")
      return this.note(isOwn ? "" : `${end.by} took back a queued prompt.`);
    this.finishReply({});
    if (end.status === "cancelled" && isOwn) this.note("Stopped.");
    else this.note(end.reason ?? "", end.status === "failed" ? style.red : style.yellow);
    const closing = closingLine(end);
    const lines = closing ? wrap(closing, this.out.width, end.receipt ? "  used   " : "").map(style.dim) : [];
    this.emit("receipt", [...this.lasting(end), ...lines]);
  }

  private lasting(change: Change): string[] {
    const { width } = this.out;
    return lastingLines(change, style).flatMap((line) => (visibleWidth(line) > width ? hang(line, width) : line));
  }

  private think(text: string): void {
    if (!this.options.thinking && !this.thought) return;
    const ended = (this.thought + text).split("\n");
    this.thought = ended.pop() ?? "";
    this.emit(
      "thinking",
      ended.filter((line) => line.trim()).flatMap((line) => thoughtLines(line, this.out.width)),
    );
  }

  private stream(kind: Delta["kind"], text: string): void {
    if (kind === "thinking") this.think(text);
    else if (kind === "text" && text) {
      this.think("\n");
      this.emit("reply", this.reply.add(text, this.out.width));
    }
  }

  private finishReply({ text = "", thinking = "" }: Partial<ReplyText>): void {
    this.think(`${thinking}\n`);
    this.stream("text", text);
    this.emit("reply", this.reply.end(this.out.width));
    this.reply = new MarkdownStream();
  }

  private result(event: EventOf<"tool.finished">): void {
    if (isShownOtherwise(event)) return;
    const { above, knownDiffs, options, out } = this;
    const { callId, summary, diff, calls } = event;
    const isUnderRequest = above?.callId === callId && !calls && (above.summary === summary || !!above.question);
    // The answer has said all that such a result would.
    if (isUnderRequest && (above.isDenied || (above.question && event.ok))) {
      this.last = undefined;
      return;
    }
    const isDiffKnown = !!diff && knownDiffs.some((known) => known.includes(diff));
    const lines = resultLines(event, out.width, { isWhole: options.verbose, isUnderRequest, isDiffKnown });
    this.say(lines);
    // Calls of one line stand together. A longer one is set apart from the next.
    if (lines.length > 1 || isUnderRequest) this.last = undefined;
  }

  /** A plain yes from this terminal gets no line: the call's result follows. */
  private decided({ approvalId, decision, feedback, by, request }: ChangeOf<"approval.resolved">): void {
    const above = this.above?.approvalId === approvalId ? this.above : undefined;
    const isOwn = by === this.options.self;
    const isPlainYes = decision === "allow" && !feedback && isOwn && !request?.childSessionId;
    if (decision === "withdrawn" || isPlainYes) return;
    const verb = { allow: feedback ? "Answered" : "Allowed", always: "Always allowed", deny: "Denied" }[decision];
    const said = request?.question?.choices[Number(feedback) - 1] ?? feedback;
    const text = `${verb}${isOwn ? "" : ` by ${by}`}${said ? `: ${head(said, 500)}` : "."}`;
    this.say(wrap(printable(text), this.out.width, above ? "  " : "").map(style.dim));
    this.above = above && { ...above, isDenied: decision === "deny" };
  }

  private emit(kind: Kind, lines: string[]): void {
    if (lines.length === 0) return;
    this.out.print(kind === this.last ? lines : ["", ...lines]);
    this.last = kind;
    this.above = undefined;
  }
}

/** Wraps a line so that its later rows are indented. */
function hang(line: string, width: number): string[] {
  return wrap(line, width - 4).map((row, index) => (index === 0 ? row : `    ${row}`));
}

function thoughtLines(text: string, width: number): string[] {
  return wrap(printable(text), width).map((line) => style.dim(style.italic(line)));
}

function planLines(steps: EventOf<"plan.updated">["steps"], width: number): string[] {
  const paints = { pending: String, in_progress: style.bold, completed: style.dim };
  const lines = steps.flatMap(({ step, status }) =>
    wrap(printableLine(step), width, `  ${PLAN_MARKS[status]} `).map((line) => paints[status](line)),
  );
  return [style.bold("Plan"), ...lines];
}

function undone({ what, turnIds, files }: EventOf<"session.undone">, reverts: Set<string>): string {
  const turns = plural(turnIds.length, turnIds.every((id) => reverts.has(id)) ? "revert" : "turn");
  if (what === "conversation") return `${turns} of the conversation`;
  return `${turns}: ${what === "both" ? "the conversation and " : ""}${files.join(", ") || "no files"}`;
}
