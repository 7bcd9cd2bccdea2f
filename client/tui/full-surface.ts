import { type KeyId, matchesKey, type SelectItem } from "@earendil-works/pi-tui";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import { printableLine } from "../display/printable.ts";
import type { Approval } from "../sdk/index.ts";
import type { Chat } from "./chat.ts";
import { FRAME_MS, queuedLines } from "./session/activity.ts";
import { asPrompt } from "./session/shell-escape.ts";
import { editExternally } from "./terminal/external-editor.ts";
import { loadHistory } from "./terminal/history.ts";
import { clipboardImage } from "./terminal/images.ts";
import { QuietTimer } from "./terminal/quiet-timer.ts";
import { type Scene, Screen } from "./terminal/screen.ts";
import type { Surface, Verdict } from "./terminal/surface.ts";
import { style } from "./text/theme.ts";
import { Pager, type Shelf } from "./widgets/pager.ts";
import { Picker } from "./widgets/picker.ts";
import { PromptBox } from "./widgets/prompt-box.ts";
import { QUIET_MS, Question } from "./widgets/question.ts";
import { SecretInput } from "./widgets/secret.ts";

const QUIET_IN_DRAFT_MS = 1200;
const LEAVE_WITHIN_MS = 2000;
const PREVIEW_LINES = 8;

/** The chat on a real terminal: what is drawn below the finished lines, and where each key goes. */
export class FullSurface implements Surface, Scene {
  private readonly screen: Screen = new Screen(this);
  private readonly box: PromptBox;
  private picker: Picker | SecretInput | undefined;
  private question: Question | undefined;
  private arming: QuietTimer | undefined;
  private leaving: NodeJS.Timeout | undefined;
  private ticker: NodeJS.Timeout | undefined;
  private isPaging = false;

  constructor(private readonly chat: Chat) {
    this.box = new PromptBox(this.screen, chat, (text) => chat.submit(text, "steer"));
    this.box.onChange = (text) => text !== "" && chat.hearth.typing(chat.session.id);
    this.screen.open();
  }

  get width(): number {
    return this.screen.width;
  }

  get isMoving(): boolean {
    return this.chat.isMoving && !this.question;
  }

  print(lines: string[]): void {
    this.screen.print(lines);
  }

  refresh(): void {
    this.screen.requestRender();
  }

  bell(): void {
    this.screen.terminal.write("\x07");
  }

  offer(text: string): void {
    if (this.box.isEmpty) this.box.setText(text);
    this.refresh();
  }

  giveBack(text: string): void {
    this.box.setText(this.box.isEmpty ? text : `${text}\n${this.box.getExpandedText()}`);
    this.refresh();
  }

  close(): void {
    clearTimeout(this.ticker);
    this.screen.close();
  }

  async ask(approval: Approval, countPending: () => number, signal: AbortSignal): Promise<Verdict> {
    const verdict = await new Promise<Verdict>((resolve) => {
      signal.addEventListener("abort", () => resolve(undefined));
      const arm = (): void => {
        if (this.isPaging || this.picker) return void this.arming?.restart();
        this.arming = undefined;
        this.question = new Question(approval, countPending(), resolve, (line) => this.chat.submit(line, "queue"));
        this.refresh();
      };
      this.arming = new QuietTimer(arm, this.box.isEmpty ? QUIET_MS : QUIET_IN_DRAFT_MS);
    });
    this.arming?.cancel();
    // Feedback that another client's answer overtook is not thrown away.
    if (!verdict && this.question) this.offer(asPrompt(this.question.draft));
    this.question = this.arming = undefined;
    this.refresh();
    return verdict;
  }

  pick(title: string, items: SelectItem[]): Promise<string | undefined> {
    return this.inPlaceOfInput((done) => new Picker(title, items, done));
  }

  askSecret(title: string): Promise<string | undefined> {
    return this.inPlaceOfInput((done) => new SecretInput(title, done));
  }

  async lend<Result>(work: () => Promise<Result>): Promise<Result> {
    this.isPaging = true;
    this.screen.close();
    try {
      return await work();
    } finally {
      this.isPaging = false;
      this.screen.open();
    }
  }

  render(width: number): string[] {
    const { chat, picker, question, box } = this;
    clearTimeout(this.ticker);
    if (this.isMoving) this.ticker = setTimeout(() => this.refresh(), FRAME_MS);
    const waiting = question ? queuedLines(chat.view) : chat.waitLines(width);
    const footer = this.leaving ? [style.yellow("  Press Ctrl-C again to leave.")] : chat.statusLines(width);
    return [
      ...chat.feed.preview().slice(-Math.min(PREVIEW_LINES, this.screen.height >> 2)),
      ...(waiting.length > 0 ? ["", ...waiting] : []),
      "",
      ...(picker ?? question ?? box).render(width),
      ...(picker || box.isShowingAutocomplete() ? [] : footer),
    ];
  }

  handleInput(key: string): void {
    this.arming?.restart();
    if (this.picker) return this.picker.handleInput(key);
    const [, action] =
      Object.entries(this.bindings()).find(([name, act]) => act && matchesKey(key, name as KeyId)) ?? [];
    if (action) action();
    else (this.question ?? this.box).handleInput(key);
  }

  /** A key whose entry is false goes to the input. */
  private bindings(): Partial<Record<KeyId, false | (() => void)>> {
    const { chat, box, question } = this;
    const isTyping = question ? question.draft !== "" : box.isShowingAutocomplete();
    return {
      "ctrl+c": () => this.interrupt(),
      "ctrl+d": !isTyping && box.isEmpty && (() => chat.leave()),
      escape: !isTyping && (() => this.escape()),
      tab: !isTyping && !question && !box.isEmpty && chat.isBusy && (() => chat.submit(box.take(), "queue")),
      up: !question && box.isEmpty && chat.sender.outbox.hasUnread && (() => chat.sender.withdrawLast()),
      f2: () => this.page({ count: 1, open: () => chat.transcript.whole(chat.options.self), start: "end" }),
      "ctrl+r": !question && (() => void this.searchHistory()),
      "ctrl+v": !question && (() => this.pasteImage()),
      "shift+tab": () => chat.submit("/mode next", "steer"),
      "ctrl+o": () => this.openResults(),
      "ctrl+t": () => chat.submit("/thinking", "steer"),
      "ctrl+g": !question && (() => this.handOver(() => box.setText(editExternally(box.getExpandedText())))),
      "ctrl+z": process.platform !== "win32" && (() => this.handOver(() => process.kill(0, "SIGTSTP"))),
    };
  }

  private escape(): void {
    const { chat, box } = this;
    if (chat.nextGoal && box.isEmpty) chat.dropNextGoal();
    else if (chat.isBusy) chat.stop();
    else box.take();
  }

  private interrupt(): void {
    if (this.leaving) return this.chat.leave();
    this.escape();
    this.leaving = setTimeout(() => {
      this.leaving = undefined;
      this.refresh();
    }, LEAVE_WITHIN_MS);
  }

  private async inPlaceOfInput(
    create: (done: (value: string | undefined) => void) => Picker | SecretInput,
  ): Promise<string | undefined> {
    const value = await new Promise<string | undefined>((resolve) => {
      this.picker = create(resolve);
      this.refresh();
    });
    this.picker = undefined;
    this.refresh();
    return value;
  }

  /** The draft that a choice replaces goes into the history. */
  private async searchHistory(): Promise<void> {
    const prompts = [...new Set(loadHistory().reverse())];
    const items = prompts.map((value) => ({ value, label: printableLine(oneLine(value, 500)) }));
    const chosen = await this.pick("Earlier prompts", items);
    if (chosen === undefined) return;
    this.box.take();
    this.box.setText(chosen);
  }

  private pasteImage(): void {
    try {
      const { line, col } = this.box.getCursor();
      const isInWord = /\S/.test(this.box.getLines()[line]?.[col - 1] ?? "");
      this.box.insertTextAtCursor(`${isInWord ? " " : ""}${clipboardImage()}`);
    } catch (error) {
      this.chat.complain(error);
    }
  }

  private openResults(): void {
    const { transcript, feed } = this.chat;
    const count = transcript.results.length;
    if (count === 0) return feed.note("No call has a result yet.");
    this.page({ count, open: (index) => transcript.result(index), start: "start", noun: "result" });
  }

  private page(shelf: Shelf): void {
    const leave = (): void => {
      this.isPaging = false;
      this.screen.fill(undefined);
    };
    this.isPaging = true;
    this.screen.fill(new Pager(shelf, this.screen, leave));
  }

  /** Gives the terminal to another program for as long as `work` takes. */
  private handOver(work: () => void): void {
    this.screen.close();
    try {
      work();
    } catch (error) {
      this.chat.feed.note(messageOf(error), style.red);
    }
    this.screen.open();
  }
}
