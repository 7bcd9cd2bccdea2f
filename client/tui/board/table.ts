import { type BoardSession, boardRows } from "../../display/board.ts";
import { printableLine } from "../../display/printable.ts";
import { FACT_INDENT } from "../../display/sessions.ts";
import { overlapFacts, sessionFacts } from "../../display/work.ts";
import { pack, wrap } from "../text/lines.ts";
import { style } from "../text/theme.ts";
import { hasFailedToLand, type Rows } from "./rows.ts";

/** Draws the rows. It scrolls only when the cursor would leave the screen. */
export class Table {
  private top = 0;

  /** At most `height` lines: the heading, the rows, and one that counts those out of sight. */
  render({ sessions, index }: Rows, width: number, height: number): string[] {
    if (sessions.length === 0) return ["  No sessions yet.", ""];
    const room = Math.max(1, height - 2);
    const [heading = "", ...rows] = boardRows(sessions, Math.max(10, Math.floor(width / 7)));
    const lines = sessions.flatMap((session, place) => {
      const painted = paintOf(session)(rows[place] ?? "");
      const row = place === index ? `${style.cyan("›")} ${style.bold(painted)}` : `  ${painted}`;
      return [row, ...factLines(session, width)].slice(0, room).map((text) => ({ text, session, place }));
    });
    const start = lines.findIndex(({ place }) => place === index);
    const end = lines.findLastIndex(({ place }) => place === index) + 1;
    this.top = Math.max(0, end - room, Math.min(this.top, start, lines.length - room));
    const shown = lines.slice(this.top, this.top + room);
    const hidden = sessions.filter((session) => !shown.some((line) => line.session === session));
    return [style.dim(`  ${heading}`), ...shown.map(({ text }) => text), hiddenLine(hidden)];
  }
}

function hiddenLine(hidden: BoardSession[]): string {
  if (hidden.length === 0) return "";
  const waiting = hidden.filter(({ state }) => state === "waiting").length;
  return style.dim(`  ${hidden.length} more`) + (waiting > 0 ? style.yellow(`, ${waiting} of them waiting`) : "");
}

function paintOf(session: BoardSession): (text: string) => string {
  const { state, outcome, rest, landing } = session;
  if (state === "waiting" || rest?.needsClient) return style.yellow;
  if (rest) return String;
  if (state === "running" || landing?.step) return style.green;
  if (hasFailedToLand(session)) return style.red;
  if (!outcome) return String;
  return outcome === "completed" ? style.cyan : style.red;
}

function factLines(session: BoardSession, width: number): string[] {
  const facts = pack(sessionFacts({ ...session, overlaps: [] }), " · ", width - FACT_INDENT.length);
  const indented = (line: string): string[] => wrap(line, width, FACT_INDENT);
  return [
    ...facts.flatMap(indented).map(style.dim),
    ...overlapFacts(session).map(printableLine).flatMap(indented).map(style.yellow),
  ];
}
