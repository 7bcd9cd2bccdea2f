import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import type { SelectItem } from "@earendil-works/pi-tui";
import type { Approval } from "../sdk/index.ts";
import type { Chat } from "./chat.ts";
import { QuietTimer } from "./terminal/quiet-timer.ts";
import type { Surface, Verdict } from "./terminal/surface.ts";
import { choiceLine, choicesFor, isCommandAt, QUIET_MS, verdictOf } from "./widgets/question.ts";

const SHOWN_ITEMS = 20;

/** The chat on a terminal that can only print lines. The system's own line editing does the typing. */
export class PlainSurface implements Surface {
  private readonly input = createInterface({ input: process.stdin, terminal: false });
  /** Takes the next line in place of the chat. */
  private reader: ((line: string) => void) | undefined;
  private isPrompting = false;
  private readonly interrupt = (): void => (this.chat.isBusy ? this.chat.stop() : this.chat.leave());

  constructor(private readonly chat: Chat) {
    this.input.on("line", (line) => {
      this.isPrompting = false;
      if (this.reader) this.reader(line.trim());
      else chat.submit(line.trim(), "steer");
      this.refresh();
    });
    this.input.on("close", () => chat.leave());
    process.on("SIGINT", this.interrupt);
  }

  get width(): number {
    return (process.stdout.columns || 80) - 1;
  }

  print(lines: string[]): void {
    process.stdout.write(`${this.isPrompting ? "\r \r" : ""}${stripVTControlCharacters(lines.join("\n"))}\n`);
    this.isPrompting = false;
    this.refresh();
  }

  refresh(): void {
    setImmediate(() => {
      if (this.isPrompting || (this.chat.isBusy && !this.reader)) return;
      process.stdout.write("> ");
      this.isPrompting = true;
    });
  }

  bell(): void {
    process.stdout.write("\x07");
  }

  offer(text: string): void {
    this.print([`It was: ${text}`]);
  }

  giveBack(text: string): void {
    this.print([`Not run: ${text}`]);
  }

  close(): void {
    process.off("SIGINT", this.interrupt);
    this.input.removeAllListeners().close();
  }

  async ask(approval: Approval, countPending: () => number, signal: AbortSignal): Promise<Verdict> {
    const choices = choicesFor(approval, countPending());
    // Lines that were typed ahead are read in this pause, as prompts.
    await new Promise<void>((resolve) => new QuietTimer(resolve, QUIET_MS));
    while (!signal.aborted) {
      this.print([choiceLine(approval, choices)]);
      const typed = (await this.read(signal)) ?? "";
      // A command that picks from a list would take the same lines as this question.
      if (isCommandAt(approval, typed)) {
        this.print(["Answer first, and then give the command again."]);
        continue;
      }
      const verdict = verdictOf(typed, approval, choices);
      if (verdict) return verdict;
    }
    return undefined;
  }

  async pick(title: string, items: SelectItem[]): Promise<string | undefined> {
    const rows = items
      .slice(0, SHOWN_ITEMS)
      .map(({ label, description = "" }, index) => `${index + 1}. ${label}  ${description}`);
    this.print([`${title}. Give a number, or nothing to go back.`, ...rows]);
    return items[Number(await this.read()) - 1]?.value;
  }

  private read(signal?: AbortSignal): Promise<string | undefined> {
    return new Promise<string | undefined>((resolve) => {
      this.reader = resolve;
      signal?.addEventListener("abort", () => resolve(undefined));
    }).finally(() => {
      this.reader = undefined;
    });
  }
}
