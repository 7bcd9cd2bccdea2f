import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import type { Scene } from "../terminal/screen.ts";
import { wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";

const EXITS: KeyId[] = ["q", "escape", "f2", "ctrl+c"];

/** Pages through lines on the whole screen, starting at their end. */
export class Pager implements Scene {
  private lines: string[] = [];
  private width = 0;
  private top = 0;
  private shownRows = 0;

  constructor(
    private readonly linesAt: (width: number) => string[],
    private readonly screen: { readonly height: number },
    private readonly done: () => void,
  ) {}

  private get page(): number {
    return this.screen.height - 1;
  }

  render(width: number): string[] {
    if (width !== this.width) this.rewrap(width);
    this.scroll(0);
    this.shownRows = this.page;
    const shown = Array.from({ length: this.page }, (_, row) => this.lines[this.top + row] ?? "");
    const place = `${this.top + 1}-${Math.min(this.lines.length, this.top + this.page)} of ${this.lines.length}`;
    return [...shown, style.dim(`${place} · q to close · ↑↓ j k PgUp PgDn Home End`)];
  }

  handleInput(key: string): void {
    const moves: [KeyId[], number][] = [
      [["up", "k"], -1],
      [["down", "j"], 1],
      [["pageUp", "b"], -this.page],
      [["pageDown", "space"], this.page],
      [["home", "g"], -this.lines.length],
      [["end", "shift+g"], this.lines.length],
    ];
    const isOneOf = (names: KeyId[]): boolean => names.some((name) => matchesKey(key, name));
    if (isOneOf(EXITS)) this.done();
    else this.scroll(moves.find(([names]) => isOneOf(names))?.[1] ?? 0);
  }

  /** Keeps the reader's place, as nearly as the new line breaks allow. */
  private rewrap(width: number): void {
    const share = this.top >= this.lines.length - this.shownRows ? 1 : this.top / this.lines.length;
    this.lines = this.linesAt(width).flatMap((line) => wrap(line, width));
    this.top = Math.round(share * this.lines.length);
    this.width = width;
  }

  private scroll(rows: number): void {
    this.top = Math.max(0, Math.min(this.top + rows, this.lines.length - this.page));
  }
}
