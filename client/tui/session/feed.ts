import { visibleWidth } from "@earendil-works/pi-tui";
import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { head, middleCut, plural, tail } from "../../../protocol/text.ts";
import type { Change, ChangeOf, ReplyText } from "../../core/view/view.ts";
import { approvalLines, resultLines } from "../../display/approval.ts";
import { requestLine } from "../../display/cost.ts";
import { followupLines } from "../../display/followups.ts";
import { compactedLine, duration, spawnedLine, toolLines } from "../../display/format.ts";
import { lastingLines } from "../../display/lasting.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { searchLines } from "../../display/server-search.ts";
import type { Approval, Delta, EventOf } from "../../sdk/index.ts";
import { clip, wrap } from "../text/lines.ts";
import { MarkdownStream } from "../text/markdown-stream.ts";
import { style } from "../text/theme.ts";

const LONGEST_PROMPT_LINES = 12;
const LONGEST_FIRING = 800;
const LONG_REQUEST_ROWS = 14;
/** The mark of a question, or the number of a choice. */
const LEAD = /^ *\S+ /;
const PLAN_MARKS = { pending: "○", in_progress: "◐", completed: "●" } as const;

export interface FeedOptions {
  thinking: boolean;
  verbose: boolean;
  /** This client's name. */
  self: string;
}

/** A blank line sets apart what differs in kind. */
type Kind = "prompt" | "thinking" | "reply" | "work" | "receipt";

/** Turns the changes of a session's view into finished lines, each given to `print` once and never changed. */
export class Feed {
  private reply = new MarkdownStream();
  private thought = "";
  /** The limits of a goal, which wait to stand under its prompt. */
  private goal: string[] = [];
  private readonly reverts = new Set<string>();
  private last: Kind | undefined;

  constructor(
    private readonly options: FeedOptions,
    private readonly out: { readonly width: number; print(lines: string[]): void },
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
        if (change.origin === "watch") this.fired(change.text);
        else this.prompted(change);
        return this.emit(
          "prompt",
          this.goal.splice(0).flatMap((line) => wrap(line, this.out.width, "  ")),
        );
      case "turn.started":
        this.goal = lastingLines(change, style);
        return;
      case "assistant.message":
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
        return this.say(planLines(change.steps, this.out.width));
      case "agent.spawned":
        return this.say([clip(spawnedLine(change, style), this.out.width)]);
      case "tool.finished":
        return this.result(change);
      case "approval.resolved":
        return this.note(this.decision(change));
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

  /** Shows what is to be approved or answered. A long request repeats its heading, which has scrolled away. */
  request(approval: Approval): void {
    const { width } = this.out;
    const lines = approvalLines(approval, style);
    this.last = undefined;
    if (approval.question)
      return this.say(lines.flatMap((line) => wrap(line.replace(LEAD, ""), width, LEAD.exec(line)?.[0])));
    const rows = lines.reduce((sum, line) => sum + Math.ceil(visibleWidth(line) / width), 0);
    const again = `${lines[0]}${style.dim(` · ${plural(lines.length - 1, "line")} above`)}`;
    this.say(rows > LONG_REQUEST_ROWS ? [...lines, ...wrap(again, width)] : lines);
  }

  /** Shows what the user typed. */
  echo(text: string, lead = "›"): void {
    this.last = undefined;
    this.emit("prompt", wrap(printable(text), this.out.width, `${style.cyan(lead)} `).map(style.bold));
  }

  private ended(end: ChangeOf<"turn.ended">): void {
    const isOwn = end.by === this.options.self;
    // A prompt that leaves the queue ends in the middle of another turn's reply.
    if (!end.wasRunning && end.status === "cancelled")
      return this.note(isOwn ? "" : `${end.by} took back a queued prompt.`);
    this.finishReply({});
    if (end.status === "cancelled" && isOwn) this.note("Stopped.");
    else this.note(end.reason ?? "", end.status === "failed" ? style.red : style.yellow);
    this.emit("receipt", this.lasting(end));
  }

  private lasting(change: Change): string[] {
    const { width } = this.out;
    return lastingLines(change, style).flatMap((line) => (visibleWidth(line) > width ? hang(line, width) : line));
  }

  /** A watch's prompt, which must not look like something that the user typed. */
  private fired(text: string): void {
    const shown = this.options.verbose ? text : middleCut(text, LONGEST_FIRING);
    const lines = wrap(printable(shown), this.out.width - 2).filter(Boolean);
    this.last = undefined;
    this.emit("prompt", [style.magenta("◆ From a watch"), ...lines.map((line) => `${style.magenta("│")} ${line}`)]);
  }

  private prompted({ text, images = [], by }: EventOf<"user.message">): void {
    const { typed, names } = splitAttachments(text);
    const lines = typed.split("\n");
    const hidden = this.options.verbose ? 0 : Math.max(0, lines.length - LONGEST_PROMPT_LINES);
    this.echo(lines.slice(0, lines.length - hidden).join("\n"));
    const facts = [
      hidden > 0 && plural(hidden, "more line"),
      names.length > 0 && `with ${names.join(", ")}`,
      names.length === 0 && images.length > 0 && `with ${plural(images.length, "image")}`,
      by !== this.options.self && `from ${by}`,
    ].filter(Boolean);
    if (facts.length > 0) this.emit("prompt", wrap(printable(facts.join(" · ")), this.out.width, "  ").map(style.dim));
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
    if (["update_plan", "suggest_followups"].includes(event.tool) && event.ok) return;
    this.say(toolLines(event, style, this.out.width).map((line) => clip(line, this.out.width)));
    if (this.options.verbose) this.say(resultLines(event, style));
  }

  private decision({ decision, feedback, by }: EventOf<"approval.resolved">): string {
    if (decision === "withdrawn") return "";
    const verb = { allow: feedback ? "Answered" : "Allowed", always: "Always allowed", deny: "Denied" }[decision];
    return `${verb}${by === this.options.self ? "" : ` by ${by}`}${feedback ? `: ${head(feedback, 500)}` : "."}`;
  }

  private emit(kind: Kind, lines: string[]): void {
    if (lines.length === 0) return;
    this.out.print(kind === this.last ? lines : ["", ...lines]);
    this.last = kind;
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
