import { Input, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import type { Review } from "../../../protocol/content/review.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { plural } from "../../../protocol/text.ts";
import { Desk } from "../../core/review/desk.ts";
import { totalLine } from "../../display/diff.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Hearth, Params } from "../../sdk/index.ts";
import { changePaste } from "../terminal/paste.ts";
import { type Scene, Screen } from "../terminal/screen.ts";
import { pack, wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import { Page } from "./page.ts";

export interface ReviewOptions {
  /** The changes, if the caller has just read them. */
  review?: Review;
  /** For the turn that the comments start. */
  settings?: Params<"review/comment">["settings"];
  onSent?(count: number): void;
}

type Exit = "land" | undefined;
type Binding = [KeyId[], () => unknown];

/** Shows a session's changes on a screen of its own until the user leaves. Resolves to `land` if they ask for that. */
export async function runReview(hearth: Hearth, sessionId: string, options: ReviewOptions = {}): Promise<Exit> {
  const desk = new Desk(hearth, sessionId, options.review ?? (await hearth.call("review/get", { sessionId })));
  return new Promise((resolve) => new ReviewScene(desk, options, resolve));
}

class ReviewScene implements Scene {
  private readonly screen: Screen = new Screen({ render: () => [], handleInput: () => {} });
  private readonly page: Page;
  /** Keys act in order, though some must first wait for the daemon. */
  private work: Promise<void> = Promise.resolve();
  private waiting = 0;
  private input: Input | undefined;
  /** Set while the user is asked what is to become of their comments. */
  private leaving: { exit: Exit } | undefined;
  private message: string[] = [];
  private isOver = false;

  constructor(
    private readonly desk: Desk,
    private readonly options: ReviewOptions,
    private readonly done: (exit: Exit) => void,
  ) {
    this.page = new Page(desk);
    this.screen.open();
    this.screen.fill(this);
    process.on("exit", this.printUnsent);
  }

  render(width: number): string[] {
    const notes = this.desk.review.notes.map((note) => style.yellow(`! ${printableLine(note)}`));
    const top = [this.title(), ...notes.flatMap((note) => wrap(note, width)).slice(0, this.screen.height >> 2)];
    const foot = [...this.message.flatMap((line) => wrap(line, width)), ...this.footer(width)];
    const room = Math.max(1, this.screen.height - top.length - foot.length - 1);
    const page = this.page.render(width, room);
    return [
      ...top,
      ...Array.from({ length: room }, (_, row) => page[row] ?? ""),
      style.dim("─".repeat(width)),
      ...foot,
    ];
  }

  handleInput(key: string): void {
    // A daemon that does not answer must not hold the terminal.
    if (this.waiting > 0 && matchesKey(key, "ctrl+c")) return this.close(undefined);
    this.waiting++;
    this.work = this.work.then(async () => {
      try {
        if (!this.isOver) await this.press(key);
      } catch (error) {
        this.message = [style.red(printableLine(messageOf(error)))];
        await this.desk.reload().catch(() => {});
      }
      this.waiting--;
      this.screen.requestRender();
    });
  }

  private title(): string {
    const { review, stops, index, comments } = this.desk;
    const kept = stops.filter(({ hunk }) => hunk?.isKept).length;
    const facts = [
      stops.length > 0 && `${index + 1} of ${stops.length}`,
      kept > 0 && `${kept} kept`,
      comments.size > 0 && style.yellow(plural(comments.size, "comment")),
      style.dim(totalLine(review)),
    ];
    return [style.bold("Review"), ...facts.filter(Boolean)].join(style.dim(" · "));
  }

  private footer(width: number): string[] {
    const keys = (...hints: (string | false)[]): string[] => {
      const parts = hints.flatMap((hint) => (hint ? hint.replace(/^\S+/, style.bold) : []));
      return pack(parts, style.dim(" · "), width);
    };
    const { review, comments, stop } = this.desk;
    if (this.input)
      return [...this.input.render(width), ...keys("Enter saves the comment", "Esc drops what you typed")];
    if (this.leaving)
      return [
        style.yellow(`${plural(comments.size, "comment")} not sent.`),
        ...keys("s send", `d drop and ${this.leaving.exit ?? "quit"}`, "Esc go back"),
      ];
    const acts = [
      stop?.hunk?.isKept ? "Y unkeep" : "y keep",
      "x revert",
      "u undo revert",
      "c comment",
      "s send comments",
    ];
    return keys(
      ...(review.source === "landed" ? [] : acts),
      "n/p hunk",
      "]/[ file",
      "↑↓ scroll",
      review.source === "worktree" && "L land",
      "q quit",
    );
  }

  private async press(key: string): Promise<void> {
    this.message = [];
    if (this.input) return this.type(this.input, key);
    const bindings = this.leaving ? this.leavingBindings(this.leaving.exit) : this.bindings();
    this.leaving = undefined;
    await bindings.find(([names]) => names.some((name) => matchesKey(key, name)))?.[1]();
  }

  private bindings(): Binding[] {
    const { desk, page } = this;
    const pageRows = Math.max(1, this.screen.height - 8);
    const saying = (text: string) => (): void => {
      this.message = [style.dim(text)];
    };
    return [
      [["y"], () => desk.keep(true)],
      [["shift+y"], () => desk.keep(false)],
      // Not `r`, which opens the review from the board, and may be pressed twice.
      [["x"], () => desk.revert().then(saying("Reverted. u puts it back."))],
      [["u"], () => desk.undoRevert().then(saying("The hunk is back."))],
      [["c"], () => this.startComment()],
      [["s"], () => this.send()],
      [["n", "tab"], () => desk.move(1)],
      [["p", "shift+tab"], () => desk.move(-1)],
      [["]", "right"], () => desk.moveFile(1)],
      [["[", "left"], () => desk.moveFile(-1)],
      [["down", "j"], () => page.scroll(1)],
      [["up", "k"], () => page.scroll(-1)],
      [["pageDown", "space"], () => page.scroll(pageRows)],
      [["pageUp", "b"], () => page.scroll(-pageRows)],
      [["ctrl+l"], () => desk.reload()],
      [["l"], saying("A capital L lands.")],
      [["shift+l"], () => this.leave("land")],
      [["q", "escape", "ctrl+c"], () => this.leave(undefined)],
    ];
  }

  private leavingBindings(exit: Exit): Binding[] {
    const drop = (): void => {
      this.desk.comments.clear();
      this.close(exit);
    };
    return [
      [["s"], () => this.send()],
      [["d"], drop],
      [["ctrl+c"], () => this.close(undefined)],
    ];
  }

  private startComment(): void {
    const earlier = this.desk.comments.get(this.desk.chosen().hunk.hunkId)?.text ?? "";
    this.input = new Input();
    this.input.setValue(earlier);
    // Ctrl-E, which puts the caret at the end.
    this.input.handleInput("\x05");
  }

  private type(input: Input, key: string): void {
    const isSaved = matchesKey(key, "enter");
    if (isSaved) this.desk.comment(input.getValue().trim());
    if (isSaved || matchesKey(key, "escape") || matchesKey(key, "ctrl+c")) this.input = undefined;
    else input.handleInput(changePaste(key, (text) => printableLine(text.replaceAll("\r", "\n"))));
  }

  private async send(): Promise<void> {
    const count = this.desk.comments.size;
    await this.desk.send(this.options.settings);
    this.close(undefined);
    this.options.onSent?.(count);
  }

  private leave(exit: Exit): void {
    if (exit === "land" && this.desk.review.source !== "worktree")
      throw new Error("This session has no open worktree, so there is nothing to land.");
    if (this.desk.comments.size > 0) this.leaving = { exit };
    else this.close(exit);
  }

  private close(exit: Exit): void {
    if (this.isOver) return;
    this.isOver = true;
    process.off("exit", this.printUnsent);
    this.screen.close();
    this.printUnsent();
    this.done(exit);
  }

  /** However the review ends, comments that were neither sent nor dropped stay in the scrollback. */
  private readonly printUnsent = (): void => {
    if (this.desk.comments.size > 0) process.stdout.write(`Comments not sent:\n${printable(this.desk.unsent())}\n`);
  };
}
