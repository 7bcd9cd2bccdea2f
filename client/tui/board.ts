import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../protocol/errors.ts";
import { approvalLines } from "../display/approval.ts";
import { boardRows, fetchBoard } from "../display/board.ts";
import { printableLine } from "../display/printable.ts";
import type { Approval, Decision, Hearth, Session, SessionInfo } from "../sdk/index.ts";
import { type Scene, Screen } from "./terminal/screen.ts";
import { wrap } from "./text/lines.ts";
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

function paintOf({ state, outcome }: Partial<SessionInfo> = {}): (text: string) => string {
  if (state === "waiting") return style.yellow;
  if (state === "running") return style.green;
  if (!outcome) return String;
  return outcome === "completed" ? style.cyan : style.red;
}

class Board implements Scene {
  private readonly screen: Screen = new Screen({ render: () => [], handleInput: () => {} });
  private readonly poll = setInterval(() => this.update(), POLL_MS);
  private sessions: SessionInfo[] = [];
  private approvals: Approval[] = [];
  /** By id, so that the rows moving never changes what a key acts on. */
  private selected: string | undefined;
  private shown: { approval: Approval; since: number } | undefined;
  private problem = "";

  constructor(
    private readonly hearth: Hearth,
    private readonly done: (sessionId: string | undefined) => void,
  ) {
    this.screen.open();
    this.screen.fill(this);
    this.update();
  }

  private get index(): number {
    return this.sessions.findIndex(({ sessionId }) => sessionId === this.selected);
  }

  render(width: number): string[] {
    const { height } = this.screen;
    const [heading = "", ...rows] = boardRows(this.sessions);
    const isAsking = this.approvals.some(({ sessionId }) => sessionId === this.selected);
    const room = Math.max(1, isAsking ? Math.floor(height / 3) : height - 4);
    const top = Math.max(0, this.index - room + 1);
    const list = rows.map((row, index) => {
      const painted = paintOf(this.sessions[index])(row);
      return index === this.index ? `${style.cyan("›")} ${style.bold(painted)}` : `  ${painted}`;
    });
    const table = [
      style.dim(`  ${heading}`),
      ...(list.length > 0 ? list.slice(top, top + room) : ["  No sessions yet."]),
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
      const [sessions, { approvals }] = await Promise.all([
        fetchBoard(this.hearth),
        this.hearth.call("approval/list", {}),
      ]);
      const isNew = approvals.some(({ approvalId }) => !this.approvals.some((old) => old.approvalId === approvalId));
      if (isNew) this.screen.terminal.write("\x07");
      Object.assign(this, { sessions, approvals });
      if (this.index === -1) this.selected = approvals[0]?.sessionId ?? sessions[0]?.sessionId;
    };
    void fetch()
      .catch((error) => {
        this.problem = messageOf(error);
      })
      .then(() => this.screen.requestRender());
  }

  private finish(sessionId: string | undefined): void {
    clearInterval(this.poll);
    this.screen.close();
    this.done(sessionId);
  }
}
