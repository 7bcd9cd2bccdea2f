import { stripVTControlCharacters } from "node:util";
import { CURSOR_MARKER, Input, type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { printableLine } from "../../display/printable.ts";
import type { Pages } from "../session/transcript.ts";
import type { Scene } from "../terminal/screen.ts";
import { style } from "../text/theme.ts";
import { type Place, Viewport } from "./viewport.ts";

/** Several texts to step through. The last is shown first. */
export interface Shelf {
  count: number;
  open(index: number): Pages;
  start: "start" | "end";
  /** Names one of the texts, if there can be several. */
  noun?: string;
}

/** Pages through a text on the whole screen, and searches it. */
export class Pager implements Scene {
  private index: number;
  private viewport: Viewport;
  private input: Input | undefined;
  private query = "";
  private hit: Place | undefined;
  private remark = "";

  constructor(
    private readonly shelf: Shelf,
    private readonly screen: { readonly height: number },
    private readonly done: () => void,
  ) {
    this.index = shelf.count - 1;
    this.viewport = new Viewport(shelf.open(this.index), shelf.start);
  }

  private get page(): number {
    return this.screen.height - 1;
  }

  render(width: number): string[] {
    this.viewport.resize(width, this.page);
    const shown = this.viewport.shown().map((row) => marked(row, this.query));
    return [...Array.from({ length: this.page }, (_, row) => shown[row] ?? ""), this.footer(width)];
  }

  handleInput(key: string): void {
    this.remark = "";
    if (this.input) return this.input.handleInput(key);
    const { viewport, page } = this;
    const onward = this.shelf.start === "end" ? -1 : 1;
    const actions: [KeyId[], () => void][] = [
      [["q", "escape", "f2", "ctrl+o", "ctrl+c"], this.done],
      [["up", "k"], () => viewport.scroll(-1)],
      [["down", "j"], () => viewport.scroll(1)],
      [["pageUp", "b"], () => viewport.scroll(-page)],
      [["pageDown", "space"], () => viewport.scroll(page)],
      [["home", "g"], () => viewport.scroll(0, { part: 0, row: 0 })],
      [["end", "shift+g"], () => viewport.toEnd()],
      [["left", "h"], () => this.turnTo(this.index - 1)],
      [["right", "l"], () => this.turnTo(this.index + 1)],
      [["/"], () => this.askForQuery(onward)],
      [["n"], () => this.search(onward)],
      [["shift+n"], () => this.search(onward === 1 ? -1 : 1)],
    ];
    actions.find(([names]) => names.some((name) => matchesKey(key, name)))?.[1]();
  }

  private footer(width: number): string {
    const { shelf, input, query, remark } = this;
    if (input) return (input.render(width)[0] ?? "").replace(CURSOR_MARKER, "").replace(/^> /, "/");
    const parts = [
      shelf.noun && `${shelf.noun} ${this.index + 1} of ${shelf.count} ←→`,
      this.viewport.position,
      "q to close",
      query ? "n N next, previous" : "/ to search",
      "↑↓ PgUp PgDn Home End",
    ];
    return (remark && `${style.yellow(remark)} `) + style.dim(parts.filter(Boolean).join(" · "));
  }

  private turnTo(index: number): void {
    if (index < 0 || index >= this.shelf.count) return;
    this.index = index;
    this.hit = undefined;
    this.viewport = new Viewport(this.shelf.open(index), this.shelf.start);
  }

  private askForQuery(step: 1 | -1): void {
    this.input = new Input();
    this.input.onEscape = () => {
      this.input = undefined;
    };
    this.input.onSubmit = (query) => {
      this.query = query;
      this.input = this.hit = undefined;
      this.search(step);
    };
  }

  /** Looks on from the last hit, or else through what is shown and beyond it. */
  private search(step: 1 | -1): void {
    const { viewport, query } = this;
    if (!query) return;
    const edge = step < 0 ? viewport.bottom : { ...viewport.top, row: viewport.top.row - 1 };
    const hit = viewport.find(query, this.hit ?? edge, step);
    if (hit) viewport.scroll(-(this.page >> 1), hit);
    else this.remark = `No "${printableLine(query)}" ${step < 0 ? "above" : "below"}.`;
    this.hit = hit ?? this.hit;
  }
}

/** A row that holds the query gives up its colours for a mark on each match. */
function marked(row: string, query: string): string {
  if (!query) return row;
  const plain = stripVTControlCharacters(row);
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
  return plain.search(pattern) < 0 ? row : plain.replace(pattern, (match) => style.inverse(match));
}
