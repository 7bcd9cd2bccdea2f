import { Editor, matchesKey, type TUI } from "@earendil-works/pi-tui";
import { asPrompt } from "../session/shell-escape.ts";
import { loadHistory, remember } from "../terminal/history.ts";
import { droppedImages } from "../terminal/images.ts";
import { changePaste } from "../terminal/paste.ts";
import { listTheme, style } from "../text/theme.ts";
import { type Completable, completion, tokenAt } from "./completion.ts";

const ESCAPE = "\x1b";
const MARK = "› ";
/** The editor would turn a tab into spaces, so it holds this instead: Unicode keeps it out of text for such uses. */
const HELD_TAB = "\ufdd0";
const holdTabs = (text: string): string => text.replaceAll("\t", HELD_TAB);
const freeTabs = (text: string): string => text.replaceAll(HELD_TAB, "\t");

/** The library's editor with lasting history and completion, and a mark in place of its borders. */
export class PromptBox extends Editor {
  constructor(tui: TUI, source: Completable, send: (text: string) => void) {
    super(
      tui,
      { borderColor: (text) => text.replaceAll("─", "").trim(), selectList: listTheme },
      { autocompleteMaxVisible: 8 },
    );
    this.focused = true;
    this.onSubmit = (text) => {
      this.keep(freeTabs(text));
      send(freeTabs(text));
    };
    this.setAutocompleteProvider(completion(source));
    for (const entry of loadHistory()) this.addToHistory(entry);
  }

  get isEmpty(): boolean {
    return this.getText() === "";
  }

  /** Empties the box into the history, so that what it held can be had back with the up arrow. */
  take(): string {
    const text = this.getExpandedText().trim();
    this.keep(text);
    this.setText("");
    return text;
  }

  private keep(text: string): void {
    if (!text) return;
    this.addToHistory(text);
    remember(text);
  }

  override setText(text: string): void {
    super.setText(holdTabs(text));
  }

  override getExpandedText(): string {
    return freeTabs(super.getExpandedText());
  }

  override addToHistory(text: string): void {
    super.addToHistory(holdTabs(text));
  }

  override handleInput(key: string): void {
    const { line, col } = this.getCursor();
    const picks = this.isShowingAutocomplete() && matchesKey(key, "tab");
    const isListStale = this.isShowingAutocomplete() && !tokenAt(this.getLines(), line, col);
    if (isListStale && matchesKey(key, "enter")) super.handleInput(ESCAPE);
    super.handleInput(changePaste(key, (text) => holdTabs(this.pasted(text))));
    if (picks && this.isAfterServer()) super.handleInput(key);
  }

  /** Once an MCP server's name is completed, what it offers is listed at once. */
  private isAfterServer(): boolean {
    const { line, col } = this.getCursor();
    return /^[@/][\w-]+:$/.test(tokenAt(this.getLines(), line, col) ?? "") && !this.isShowingAutocomplete();
  }

  /** A path stays a path in a command, and in the middle of a word. */
  private pasted(text: string): string {
    const { line, col } = this.getCursor();
    const isProse = !/^\s*[/!]/.test(this.getText()) && !/\S/.test(this.getLines()[line]?.[col - 1] ?? "");
    return (isProse && droppedImages(text)) || (this.isAtStart() ? asPrompt(text) : text);
  }

  private isAtStart(): boolean {
    const { line, col } = this.getCursor();
    const lines = this.getLines();
    return [...lines.slice(0, line), lines[line]?.slice(0, col)].join("").trim() === "";
  }

  override render(width: number): string[] {
    const [above = "", ...rest] = super.render(width - MARK.length);
    const end = rest.findIndex((row) => row === "" || /^↓ \d+ more$/.test(row));
    const below = rest[end] ?? "";
    const indent = " ".repeat(MARK.length);
    return [
      ...(above ? [indent + style.dim(above)] : []),
      ...rest.slice(0, end).map((row, index) => (index === 0 && !above ? style.cyan(MARK) : indent) + row),
      ...(below ? [indent + style.dim(below)] : []),
      ...rest.slice(end + 1),
    ].map((row) => row.replaceAll(HELD_TAB, "⇥").trimEnd());
  }
}
