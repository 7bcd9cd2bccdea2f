import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../protocol/errors.ts";
import { approvalLines } from "../display/approval.ts";
import { BoardReader, type BoardSession, boardRows, pausedLine } from "../display/board.ts";
import { printableLine } from "../display/printable.ts";
import { FACT_INDENT, sessionFacts } from "../display/sessions.ts";
import type { Approval, Decision, Hearth, Session, SessionInfo } from "../sdk/index.ts";
import { type Scene, Screen } from "./terminal/screen.ts";
import { pack, wrap } from "./text/lines.ts";
import { style, useTheme } from "./text/theme.ts";

const POLL_MS = 500;
/** A request must have been on the screen this long before a key answers it. */
const SEEN_MS = 400;

/** Shows the board until the user leaves it. Resolves to the session that they chose to attach to, if any. */
export async function runBoard(hearth: Hearth): Promise<Session | undefined> {
  useTheme((await hearth.call("config/get", { cwd: process.cwd() })).settings.theme);
  const sessionId = await new Promise<string | undefined>((resolve) => new Board(hearth, resolve));
  return sessionId === undefined ? undefined : hearth.openSession(sessionId);
}

function paintOf({ state, outcome, rest }: SessionInfo): (text: string) => string {
  if (state === "waiting" || rest?.needsClient) return style.yellow;
  if (rest) return String;
  if (state === "running") return style.green;
  if (!outcome) return String;
  return outcome === "completed" ? style.cyan : style.red;
}

function factLines(session: BoardSession, width: number): string[] {
  const lines = pack(sessionFacts(session), " · ", width - FACT_INDENT.length);
  return lines.flatMap((line) => wrap(line, width, FACT_INDENT)).map(style.dim);
}

/** The session is done, has given up, or cannot go on without a client. */
function wantsAttention({ state, outcome, rest }: SessionInfo): boolean {
  return state === "idle" ? outcome !== undefined : rest?.needsClient === true;
}

class Board implements Scene {
  private readonly screen: Screen = new Screen({ render: () => [], handleInput: () => {} });
  private readonly poll = setInterval(() => this.reading || this.update(), POLL_MS);
  private readonly reader: BoardReader;
  private sessions: BoardSession[] = [];
  private pausedSince: number | undefined;
  /** The `seq` at which each session last wanted attention. What the first reading finds is no news. */
  private noticed: Map<string, number> | undefined;
  private reading: Promise<void> | undefined;
  private approvals: Approval[] = [];
  /** By id, so that the rows moving never changes what a key acts on. */
  private selected: string | undefined;
  private shown: { approval: Approval; since: number } | undefined;
  private problem = "";

  constructor(
    private readonly hearth: Hearth,
    private readonly done: (sessionId: string | undefined) => void,
  ) {
    this.reader = new BoardReader(hearth);
    this.screen.open();
    this.screen.fill(this);
    this.update();
  }

  private get index(): number {
    return this.sessions.findIndex(({ sessionId }) => sessionId === this.selected);
  }

  render(width: number): string[] {
    const { height } = this.screen;
    const banner =
      this.pausedSince === undefined ? [] : [...wrap(pausedLine(this.pausedSince), width, "  ").map(style.yellow), ""];
    const [heading = "", ...rows] = boardRows(this.sessions);
    const isAsking = this.approvals.some(({ sessionId }) => sessionId === this.selected);
    const room = Math.max(1, (isAsking ? Math.floor(height / 3) : height - 4) - banner.length);
    const blocks = this.sessions.map((session, index) => {
      const painted = paintOf(session)(rows[index] ?? "");
      const row = index === this.index ? `${style.cyan("›")} ${style.bold(painted)}` : `  ${painted}`;
      return [row, ...factLines(session, width)].slice(0, room);
    });
    const top = Math.max(0, blocks.slice(0, this.index + 1).flat().length - room);
    const table = [
      ...banner,
      style.dim(`  ${heading}`),
      ...(blocks.length > 0 ? blocks.flat().slice(top, top + room) : ["  No sessions yet."]),
      "",
    ];
    const keys = this.problem
      ? style.red(printableLine(this.problem))
      : style.dim("↑↓ choose · enter attach · q leave");
    return [...table, ...this.request(width, height - table.length - 1), keys];
  }

  handleInput(key: string): void {
    const actions: [KeyId[], () => void][] = [
      [["up", "k"], () => this.move(-1)],
      [["down", "j"], () => this.move(1)],
      [["y"], () => this.answer("allow")],
      [["a"], () => this.answer("always")],
      [["n"], () => this.answer("deny")],
      [["enter"], () => this.selected && this.finish(this.selected)],
      [["q", "escape", "ctrl+c", "ctrl+d"], () => this.finish(undefined)],
    ];
    this.problem = "";
    actions.find(([names]) => names.some((name) => matchesKey(key, name)))?.[1]();
  }

  /** Only a request that is wholly on the screen can be answered here. */
  private request(width: number, room: number): string[] {
    const approval = this.approvals.find(({ sessionId }) => sessionId === this.selected);
    const always = approval?.always ? ` · a always for ${printableLine(approval.always.label)}` : "";
    const body = approval ? approvalLines(approval, style).flatMap((line) => wrap(line, width)) : [];
    const lines = [...body, ...wrap(`Allow? y yes · n no${always}`, width), ""];
    if (approval && !approval.question && lines.length <= room) {
      if (this.shown?.approval.approvalId !== approval.approvalId) this.shown = { approval, since: Date.now() };
      return lines;
    }
    this.shown = undefined;
    return approval
      ? [...body.slice(0, Math.max(0, room - 2)), style.yellow("Attach to see it all and answer."), ""]
      : [];
  }

  private move(rows: number): void {
    this.selected = this.sessions[Math.max(0, this.index + rows)]?.sessionId ?? this.selected;
  }

  private answer(decision: Decision): void {
    if (!this.shown || Date.now() - this.shown.since < SEEN_MS) return;
    const { approvalId, always } = this.shown.approval;
    if (decision !== "always" || always) this.update(this.hearth.call("approval/answer", { approvalId, decision }));
  }

  private update(after?: Promise<unknown>): void {
    const fetch = async (): Promise<void> => {
      await after;
      const [{ sessions, pausedSince }, { approvals }] = await Promise.all([
        this.reader.read(),
        this.hearth.call("approval/list", {}),
      ]);
      const isNew = approvals.some(({ approvalId }) => !this.approvals.some((old) => old.approvalId === approvalId));
      if (this.takeNews(sessions) || isNew) this.screen.terminal.write("\x07");
      Object.assign(this, { sessions, pausedSince, approvals });
      if (this.index === -1) this.selected = approvals[0]?.sessionId ?? sessions[0]?.sessionId;
    };
    this.reading = fetch()
      .catch((error) => {
        this.problem = messageOf(error);
      })
      .then(() => {
        this.reading = undefined;
        this.screen.requestRender();
      });
  }

  private takeNews(sessions: SessionInfo[]): boolean {
    const isFirst = !this.noticed;
    const noticed = this.noticed ?? new Map<string, number>();
    const news = sessions.filter(wantsAttention).filter(({ sessionId, seq }) => seq > (noticed.get(sessionId) ?? 0));
    for (const { sessionId, seq } of news) noticed.set(sessionId, seq);
    this.noticed = noticed;
    return !isFirst && news.length > 0;
  }

  private finish(sessionId: string | undefined): void {
    clearInterval(this.poll);
    this.screen.close();
    this.done(sessionId);
  }
}
