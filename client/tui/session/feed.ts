import { visibleWidth } from "@earendil-works/pi-tui";
import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { streamedText } from "../../../protocol/content/reply-text.ts";
import { head, plural, tail } from "../../../protocol/text.ts";
import { approvalLines, colourDiff } from "../../display/approval.ts";
import { requestLine } from "../../display/cost.ts";
import { followupLines } from "../../display/followups.ts";
import { compactedLine, duration, spawnedLine, toolLines } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { ServerSearches } from "../../display/server-search.ts";
import type { Approval, Delta, EventOf, SessionEvent } from "../../sdk/index.ts";
import { clip, wrap } from "../text/lines.ts";
import { MarkdownStream } from "../text/markdown-stream.ts";
import { style } from "../text/theme.ts";

const LONGEST_PROMPT_LINES = 12;
const LONG_REQUEST_ROWS = 14;
/** The mark of a question, or the number of a choice. */
const LEAD = /^ *\S+ /;
const PLAN_MARKS = { pending: "○", in_progress: "◐", completed: "●" } as const;

export interface View {
  thinking: boolean;
  verbose: boolean;
  /** This client's name. */
  self: string;
}

/** A blank line sets apart what differs in kind. */
type Kind = "prompt" | "thinking" | "reply" | "work";

/** Turns a session's events into finished lines, each given to `print` once and never changed. */
export class Feed {
  private reply = new MarkdownStream();
  private thought = "";
  private shown = { text: 0, thinking: 0 };
  private last: Kind | undefined;
  private turnId: string | undefined;
  private readonly searches = new ServerSearches();

  constructor(
    private readonly view: View,
    private readonly out: { readonly width: number; print(lines: string[]): void },
  ) {}

  delta({ kind, text }: Pick<Delta, "kind" | "text">): void {
    if (kind !== "text" && kind !== "thinking") return;
    this.shown[kind] += text.length;
    if (kind === "thinking") this.think(text);
    else if (text) {
      this.think("\n");
      this.emit("reply", this.reply.add(text, this.out.width));
    }
  }

  /** The unfinished end of the reply. */
  preview(): string[] {
    const { width } = this.out;
    const kind = this.thought ? "thinking" : "reply";
    const lines = this.thought ? thoughtLines(tail(this.thought, 2000), width) : this.reply.preview(width);
    return lines.length > 0 && this.last !== kind ? ["", ...lines] : lines;
  }

  event(event: SessionEvent): void {
    switch (event.type) {
      case "turn.started":
        this.turnId = event.turnId;
        return;
      case "user.message":
        return this.prompted(event);
      case "assistant.message": {
        const { text, thinking } = streamedText(event.blocks);
        this.finishReply(text, thinking);
        return this.say(this.searches.lines(event.blocks, style));
      }
      case "assistant.withdrawn":
        this.finishReply(event.text, event.thinking);
        return this.note(event.text && "That reply was not finished, and is withdrawn.");
      case "request.served":
        return this.note(this.view.verbose ? requestLine(event) : "");
      case "request.retrying":
        return this.note(`${event.reason} (retry ${event.attempt}, after ${duration(event.delayMs)})`, style.yellow);
      case "history.compacted":
        if (event.cause === "requested" || this.view.verbose) this.finishReply(event.summary, "");
        return this.note(compactedLine(event));
      case "plan.updated":
        return this.say(planLines(event.steps, this.out.width));
      case "agent.spawned":
        return this.say([clip(spawnedLine(event, style), this.out.width)]);
      case "tool.finished":
        return this.result(event);
      case "approval.resolved":
        return this.note(this.decision(event));
      case "followups.suggested":
        return this.say(followupLines(event).flatMap((line) => wrap(line, this.out.width)));
      case "session.undone":
        return this.note(`${event.by === this.view.self ? "You" : event.by} took back ${undone(event)}.`);
      case "notice":
        return this.note(event.text, event.level === "warning" ? style.yellow : style.dim);
      case "turn.ended":
        // A prompt that leaves the queue ends in the middle of another turn's reply.
        if (event.turnId !== this.turnId && event.status === "cancelled")
          return this.note(event.by === this.view.self ? "" : `${event.by} took back a queued prompt.`);
        this.finishReply("", "");
        if (event.status === "cancelled" && event.by === this.view.self) return this.note("Stopped.");
        return this.note(event.reason ?? "", event.status === "failed" ? style.red : style.yellow);
    }
  }

  /** Prints lines that are ready for the terminal. */
  say(lines: string[]): void {
    this.emit("work", lines);
  }

  note(text: string, paint = style.dim): void {
    if (text) this.say(wrap(printable(text), this.out.width).map(paint));
  }

  /** Shows what is to be approved or answered. A long one ends with its heading again, since that has scrolled away. */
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

  private prompted({ text, images = [], by }: EventOf<"user.message">): void {
    const { typed, names } = splitAttachments(text);
    const lines = typed.split("\n");
    const hidden = this.view.verbose ? 0 : Math.max(0, lines.length - LONGEST_PROMPT_LINES);
    this.echo(lines.slice(0, lines.length - hidden).join("\n"));
    const facts = [
      hidden > 0 && plural(hidden, "more line"),
      names.length > 0 && `with ${names.join(", ")}`,
      names.length === 0 && images.length > 0 && `with ${plural(images.length, "image")}`,
      by !== this.view.self && `from ${by}`,
    ].filter(Boolean);
    if (facts.length > 0) this.emit("prompt", wrap(printable(facts.join(" · ")), this.out.width, "  ").map(style.dim));
  }

  private think(text: string): void {
    if (!this.view.thinking && !this.thought) return;
    const ended = (this.thought + text).split("\n");
    this.thought = ended.pop() ?? "";
    this.emit(
      "thinking",
      ended.filter((line) => line.trim()).flatMap((line) => thoughtLines(line, this.out.width)),
    );
  }

  /** Shows whatever of a reply did not arrive as deltas. */
  private finishReply(text: string, thinking: string): void {
    this.think(`${thinking.slice(this.shown.thinking)}\n`);
    this.delta({ kind: "text", text: text.slice(this.shown.text) });
    this.emit("reply", this.reply.end(this.out.width));
    this.reply = new MarkdownStream();
    this.shown = { text: 0, thinking: 0 };
  }

  private result(event: EventOf<"tool.finished">): void {
    if (["update_plan", "suggest_followups"].includes(event.tool) && event.ok) return;
    this.say(toolLines(event, style, this.out.width).map((line) => clip(line, this.out.width)));
    if (!this.view.verbose) return;
    const lines = event.diff
      ? colourDiff(event.diff, style)
      : printable(event.text).trimEnd().split("\n").map(style.dim);
    this.say(lines.map((line) => `  ${line}`));
  }

  private decision({ decision, feedback, by }: EventOf<"approval.resolved">): string {
    if (decision === "withdrawn") return "";
    const verb = { allow: feedback ? "Answered" : "Allowed", always: "Always allowed", deny: "Denied" }[decision];
    return `${verb}${by === this.view.self ? "" : ` by ${by}`}${feedback ? `: ${head(feedback, 500)}` : "."}`;
  }

  private emit(kind: Kind, lines: string[]): void {
    if (lines.length === 0) return;
    this.out.print(kind === this.last ? lines : ["", ...lines]);
    this.last = kind;
  }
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

function undone({ what, turnIds, files }: EventOf<"session.undone">): string {
  const turns = plural(turnIds.length, "turn");
  if (what === "conversation") return `${turns} of the conversation`;
  return `${turns}: ${what === "both" ? "the conversation and " : ""}${files.join(", ") || "no files"}`;
}
