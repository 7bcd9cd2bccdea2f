import { head } from "../../../protocol/text.ts";

/** How far up the cursor can go to redraw. */
const ROWS = 100;
/** A longer line is wrapped, so that output with no line ends stays bounded. */
const COLUMNS = 65_536;
/** Redrawing costs a line's length, so a longer line is only ever added to or replaced. */
const WIDEST_REDRAWN = 1000;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: control codes are the subject
/** ECMA-48: a control sequence, a control string such as a title or link, another escape, or one control character. */
const CONTROL =
  /\x1b\[([0-?]{0,64})[ -/]{0,4}([@-~])|\x1b[\]P_^X][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|\x1b[ -/]{0,4}[0-~]|[\0-\x08\n-\x1f\x7f-\x9f]/g;
const UNFINISHED = /\x1b(?:\[[0-?]{0,64}|[\]P_^X][^\x07\x1b\n]{0,2000}\x1b?|[ -/]{0,4})$/;
const REDRAWS = /[\0-\x08\v-\x1f\x7f-\x9f]/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: control codes are the subject

export function withoutEscapes(text: string): string {
  return text.includes("\x1b") ? text.replace(CONTROL, (code) => (code.length > 1 ? "" : code)) : text;
}

/** Turns a program's output into the lines that a terminal would be left showing. */
export class Screen {
  private rows = [""];
  private row = 0;
  private column = 0;
  /** An escape sequence that the end of a chunk has cut. */
  private held = "";

  /** `onLine` gets each line once the cursor can no longer reach that line. */
  constructor(private readonly onLine: (line: string) => void) {}

  write(chunk: string): void {
    const whole = this.held + chunk;
    if (!REDRAWS.test(whole)) {
      for (const [index, line] of whole.split("\n").entries()) {
        if (index > 0) this.newLine();
        this.put(line);
      }
      return;
    }
    this.held = UNFINISHED.exec(whole.slice(-2100))?.[0] ?? "";
    const text = whole.slice(0, whole.length - this.held.length);
    let at = 0;
    for (const { 0: code, 1: parameter, 2: verb, index } of text.matchAll(CONTROL)) {
      this.put(text.slice(at, index));
      at = index + code.length;
      if (verb) this.obey(verb, Number.parseInt(parameter ?? "", 10) || 0);
      else if (code === "\n") this.newLine();
      else if (code === "\r") this.column = 0;
      else if (code === "\b") this.column = Math.max(0, this.column - 1);
    }
    this.put(text.slice(at));
  }

  /** Hands over all that is on the screen, and clears it. */
  flush(): void {
    while (this.rows.at(-1) === "") this.rows.pop();
    for (const line of this.rows) this.onLine(line);
    this.rows = [""];
    this.row = 0;
    this.column = 0;
  }

  private get line(): string {
    return this.rows[this.row] ?? "";
  }

  private put(text: string): void {
    if (text === "") return;
    const { line, column } = this;
    if (column + text.length > COLUMNS) {
      const fitting = head(text, COLUMNS - column);
      this.put(fitting);
      this.newLine();
      this.put(text.slice(fitting.length));
      return;
    }
    if (column >= line.length) this.rows[this.row] = line.padEnd(column) + text;
    else if (line.length > WIDEST_REDRAWN) this.rows[this.row] = column === 0 ? text : line + text;
    else this.rows[this.row] = line.slice(0, column) + text + line.slice(column + text.length);
    this.column += text.length;
  }

  private newLine(): void {
    this.column = 0;
    if (++this.row === this.rows.length) this.rows.push("");
    if (this.row < 2 * ROWS) return;
    for (const line of this.rows.splice(0, ROWS)) this.onLine(line);
    this.row -= ROWS;
  }

  private obey(verb: string, parameter: number): void {
    const count = Math.min(parameter || 1, WIDEST_REDRAWN);
    if (verb === "A" || verb === "F") this.row = Math.max(0, this.row - count);
    if (verb === "B" || verb === "E") this.row = Math.min(this.rows.length - 1, this.row + count);
    if (verb === "E" || verb === "F") this.column = 0;
    if (verb === "G") this.column = count - 1;
    if (verb === "C" && this.column < WIDEST_REDRAWN) this.column += count;
    if (verb === "D") this.column = Math.max(0, this.column - count);
    if (verb === "K") this.rows[this.row] = parameter === 0 ? this.line.slice(0, this.column) : "";
    if (verb === "J" && parameter === 0) this.rows.splice(this.row, 2 * ROWS, this.line.slice(0, this.column));
    // What a cleared screen showed may be the only word of a failure, so it stays, as in a terminal's scrollback.
    if (verb === "H" || (verb === "J" && parameter === 2)) this.flush();
  }
}
