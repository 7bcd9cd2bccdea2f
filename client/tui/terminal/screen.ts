import {
  type Component,
  CURSOR_MARKER,
  isKeyRelease,
  ProcessTerminal,
  TUI,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { clip } from "../text/lines.ts";
import { markingPastes } from "./paste.ts";

const FRAME_MS = 16;
const CSI = "\x1b[";
const RESET = `${CSI}0m\x1b]8;;\x07`;
const [BEGIN_FRAME, END_FRAME] = [`${CSI}?2026h${CSI}?25l`, `${CSI}?2026l`];
const [NO_WRAP, WRAP] = [`${CSI}?7l`, `${CSI}?7h`];
const [ENTER_FULL, LEAVE_FULL] = [`${CSI}?1049h`, `${CSI}?1049l`];

export interface Scene extends Pick<Component, "render"> {
  handleInput(key: string): void;
  /** It is redrawn with no key being pressed. */
  readonly isMoving?: boolean;
}

/**
 * Finished lines, which are written once and left to the scrollback, and below them a scene that is redrawn in place.
 * It replaces only the library's last step, which answers a resize by wiping the scrollback and printing all again.
 */
export class Screen extends TUI {
  private finished: string[] = [];
  private drawn: string[] = [];
  private cursor = { row: 0, column: 0 };
  private drawnWidth = 0;
  private frame: NodeJS.Timeout | undefined;
  private full: Scene | undefined;
  private isOpen = false;
  private readonly restore = (): void => this.close();

  constructor(private readonly scene: Scene) {
    super(new ProcessTerminal());
  }

  /** The last column stays empty, since terminals differ in what they do after filling it. */
  get width(): number {
    return Math.max(8, this.terminal.columns - 1);
  }

  get height(): number {
    return Math.max(2, this.terminal.rows);
  }

  open(): void {
    this.isOpen = true;
    process.on("exit", this.restore);
    this.terminal.start(
      markingPastes((key) => this.press(key)),
      () => this.paint(),
    );
    if (this.full) this.terminal.write(ENTER_FULL);
    this.paint();
  }

  /** Leaves the finished lines, and the terminal as it was found. */
  close(): void {
    if (!this.isOpen) return;
    if (this.full) this.terminal.write(LEAVE_FULL);
    this.terminal.write(this.inline([], false));
    this.isOpen = false;
    process.off("exit", this.restore);
    this.terminal.showCursor();
    this.terminal.stop();
  }

  print(lines: string[]): void {
    for (const line of lines) this.finished.push(line);
    this.requestRender();
  }

  /** Shows a scene on the alternate screen, or with none goes back. */
  fill(scene: Scene | undefined): void {
    this.terminal.write(scene ? ENTER_FULL : LEAVE_FULL);
    this.full = scene;
    this.paint();
  }

  override requestRender(): void {
    this.frame ??= setTimeout(() => this.paint(), FRAME_MS);
  }

  private press(key: string): void {
    if (isKeyRelease(key)) return;
    (this.full ?? this.scene).handleInput(key);
    this.requestRender();
  }

  private paint(): void {
    clearTimeout(this.frame);
    this.frame = undefined;
    if (!this.isOpen) return;
    const { full, scene, width, height } = this;
    const text = full
      ? `${CSI}H${full
          .render(width)
          .slice(0, height)
          .map((line) => overwrite(clip(line, width)))
          .join("\r\n")}${CSI}J`
      : this.inline(scene.render(width).slice(1 - height), !scene.isMoving);
    this.terminal.write(BEGIN_FRAME + text + END_FRAME);
  }

  /**
   * A resize can rewrap the scene before Hearth hears of it. So while the scene moves by itself, the cursor rests on its
   * first line, which then needs no counting to find. Otherwise it rests at the caret, where input methods look for it.
   */
  private inline(scene: string[], isAtCaret: boolean): string {
    const isResized = this.drawnWidth !== this.width;
    const before = isResized || this.finished.length > 0 ? [] : this.drawn;
    const back = `\r${up(isResized ? this.rewrappedRow() : this.cursor.row)}`;

    const row = isAtCaret ? scene.findIndex((line) => line.includes(CURSOR_MARKER)) : -1;
    const column = Math.min(this.width, visibleWidth(scene[row]?.split(CURSOR_MARKER)[0] ?? ""));
    this.drawn = (scene.length > 0 ? scene : [""]).map((line) => clip(line.replace(CURSOR_MARKER, ""), this.width));
    this.cursor = { row: Math.max(0, row), column };
    this.drawnWidth = this.width;

    const finished = this.finished.splice(0).map((line) => `${this.finish(line)}\r\n`);
    const last = this.drawn.length - 1;
    const live = this.drawn.map((line, index) => (line === before[index] && index < last ? "" : overwrite(line)));
    const rest = `\r${up(last - this.cursor.row)}${column > 0 ? `${CSI}${column}C` : ""}`;
    // The terminal may be narrower already than it has said. A line that wrapped would make the way back too short.
    const [start, end] = isAtCaret ? ["", ""] : [NO_WRAP, WRAP];
    return `${back}${finished.join("")}${start}${live.join("\r\n")}${end}${CSI}J${rest}`;
  }

  /** A line that the terminal will wrap runs into the rows below, so those are cleared first. */
  private finish(line: string): string {
    return visibleWidth(line) > this.width || line.includes("\t")
      ? `${CSI}2K ${CSI}J\r${line}${RESET}`
      : overwrite(line);
  }

  private rewrappedRow(): number {
    const { columns } = this.terminal;
    const above = this.drawn.slice(0, this.cursor.row).map((line) => Math.ceil(visibleWidth(line) / columns) || 1);
    return above.reduce((sum, rows) => sum + rows, Math.floor(this.cursor.column / columns));
  }
}

function overwrite(line: string): string {
  return `${CSI}2K${line}${line.includes("\x1b") ? RESET : ""}${CSI}K`;
}

function up(rows: number): string {
  return rows > 0 ? `${CSI}${rows}A` : "";
}
