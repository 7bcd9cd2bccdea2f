import { type KeyId, matchesKey } from "@earendil-works/pi-tui";
import { messageOf } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import { approvalLines } from "../../display/approval.ts";
import { type BoardSession, pausedLine } from "../../display/board.ts";
import { printableLine } from "../../display/printable.ts";
import type { Approval, Decision, Hearth, Session } from "../../sdk/index.ts";
import { type Scene, Screen } from "../terminal/screen.ts";
import { pack, wrap } from "../text/lines.ts";
import { style, useTheme } from "../text/theme.ts";
import { Actions, type StartTask, wayBack } from "./actions.ts";
import { confirmation, taskBox } from "./dialogs.ts";
import { Readings } from "./readings.ts";
import { Table } from "./table.ts";

const POLL_MS = 500;
/** A request must have been on the screen this long before a key answers it. */
const SEEN_MS = 400;
const NOTICE_LINES = 5;

/** Why the board gives up the screen. With none, the user has left. */
type Errand = { to: "attach" | "review"; session: BoardSession } | undefined;

/** The live board of `hearth ps`: what is drawn, and where each key goes. */
export class Board implements Scene {
  private readonly readings: Readings;
  private readonly actions: Actions;
  private readonly table = new Table();
  private screen: Screen | undefined;
  private leave: (errand: Errand) => void = () => {};
  private dialog: Scene | undefined;
  private shown: { approval: Approval; since: number } | undefined;
  private notice = { text: "", isProblem: false };
  /** A task that could not be started, for the next try. */
  private draft = "";
  /** Counts the keys that acted on a row. */
  private presses = 0;

  constructor(
    private readonly hearth: Hearth,
    private readonly startTask: StartTask,
  ) {
    this.readings = new Readings(hearth, (error) => this.complain(error));
    this.actions = new Actions(hearth, this.readings);
  }

  /** Resolves when the user leaves. `visit` has the terminal while a session is entered. */
  async run(visit: (session: Session) => Promise<void>): Promise<void> {
    const { hearth } = this;
    const { theme } = (await hearth.call("config/get", { cwd: process.cwd() })).settings;
    for (;;) {
      useTheme(theme);
      const errand = await this.show();
      if (!errand) return;
      const { to, session } = errand;
      try {
        await (to === "attach" ? visit(await hearth.openSession(session.sessionId)) : this.review(session));
      } catch (error) {
        this.complain(error);
      }
    }
  }

  render(width: number): string[] {
    const height = this.screen?.height ?? 0;
    const { rows, approvals, pausedSince } = this.readings;
    const banner =
      pausedSince === undefined ? [] : [...wrap(pausedLine(pausedSince), width, "  ").map(style.yellow), ""];
    const { text, isProblem } = this.notice;
    const notice = text ? wrap(printableLine(oneLine(text, (NOTICE_LINES - 1) * width)), width) : [];
    const foot = [
      ...notice.map(isProblem ? style.red : String),
      ...(this.dialog?.render(width) ?? this.keyLines(width)),
    ];
    const approval = this.dialog ? undefined : approvals.find(({ sessionId }) => sessionId === rows.selected);
    const room = height - banner.length - foot.length;
    const table = this.table.render(rows, width, approval ? Math.min(room, Math.floor(height / 3) + 2) : room);
    return [...banner, ...table, ...this.request(approval, width, room - table.length), ...foot];
  }

  handleInput(key: string): void {
    if (this.dialog) return this.dialog.handleInput(key);
    const { rows } = this.readings;
    const onRow = (act: (session: BoardSession) => void) => () => rows.current && act(rows.current);
    const actions: [KeyId[], () => void][] = [
      [["up", "k"], () => rows.move(-1)],
      [["down", "j"], () => rows.move(1)],
      [["y"], () => this.answer("allow")],
      [["a"], () => this.answer("always")],
      [["n"], () => this.answer("deny")],
      [["t"], () => this.askForTask()],
      [["d"], onRow((session) => this.leave({ to: "review", session }))],
      [["shift+l"], onRow((session) => this.act(this.actions.land(session)))],
      [["shift+f"], onRow((session) => this.act(this.actions.land(session, true)))],
      [["x"], onRow((session) => this.askToDiscard(session))],
      [["enter"], onRow((session) => this.leave({ to: "attach", session }))],
      [["q", "escape", "ctrl+c", "ctrl+d"], () => this.leave(undefined)],
    ];
    this.tell("");
    if (!matchesKey(key, "t")) this.presses++;
    actions.find(([names]) => names.some((name) => matchesKey(key, name)))?.[1]();
  }

  private async show(): Promise<Errand> {
    const screen = new Screen({ render: () => [], handleInput: () => {} });
    let isReading = false;
    const read = async (): Promise<void> => {
      if (isReading) return;
      isReading = true;
      await this.update();
      isReading = false;
    };
    const poll = setInterval(read, POLL_MS);
    Object.assign(this, { screen, shown: undefined });
    screen.open();
    screen.fill(this);
    void read();
    const errand = await new Promise<Errand>((resolve) => {
      this.leave = resolve;
    });
    clearInterval(poll);
    screen.close();
    this.screen = undefined;
    return errand;
  }

  private keyLines(width: number): string[] {
    const { current } = this.readings.rows;
    const isOpen = current?.worktree?.state === "open";
    const keys = [
      current && !isOpen && "↑↓ choose",
      current && "enter attach",
      "t task",
      current && "d diff",
      ...(isOpen ? ["L land", "F fix, land", "x discard"] : []),
      "q leave",
    ].flatMap((each) => each || []);
    return pack(keys, " · ", width).map(style.dim);
  }

  /** Only a request that is wholly on the screen can be answered here. */
  private request(approval: Approval | undefined, width: number, room: number): string[] {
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

  private answer(decision: Decision): void {
    const { shown } = this;
    if (!shown || Date.now() - shown.since < SEEN_MS || (decision === "always" && !shown.approval.always)) return;
    this.shown = undefined;
    this.act(this.actions.answer(shown.approval, decision));
  }

  private askForTask(): void {
    this.dialog = taskBox(this.draft, (task) => {
      Object.assign(this, { dialog: undefined, draft: "" });
      if (task) this.act(this.start(task));
    });
  }

  private async start(task: string): Promise<void> {
    const { presses } = this;
    this.tell("Making the worktree…");
    const { sessionId, notes } = await this.startTask(this.hearth, task).catch((error) => {
      this.draft = task;
      throw error;
    });
    await this.readings.read();
    this.tell(notes.join(" "));
    // A user who has gone on to other rows keeps the cursor.
    if (presses === this.presses) this.readings.rows.selected = sessionId;
  }

  private askToDiscard(session: BoardSession): void {
    if (session.worktree?.state !== "open") return this.complain("This session has no worktree to discard.");
    const question = `Discard ${session.worktree.branch} and its worktree? ${wayBack(session)}`;
    this.dialog = confirmation(question, (isConfirmed) => {
      this.dialog = undefined;
      if (isConfirmed) this.act(this.actions.discard(session).then((text) => this.tell(text)));
    });
  }

  private async review({ sessionId }: BoardSession): Promise<void> {
    const { runReview } = await import("../review/scene.ts");
    if ((await runReview(this.hearth, sessionId)) !== "land") return;
    // Others may have become ready to land meanwhile.
    await this.readings.read();
    const { current } = this.readings.rows;
    if (current?.sessionId === sessionId) this.act(this.actions.land(current));
  }

  private act(work: Promise<void>): void {
    void work.catch((error) => this.complain(error)).then(() => this.update());
  }

  private async update(): Promise<void> {
    try {
      if (await this.readings.read()) this.screen?.terminal.write("\x07");
    } catch (error) {
      this.complain(error);
    }
    this.screen?.requestRender();
  }

  private tell(text: string): void {
    this.notice = { text, isProblem: false };
  }

  private complain(error: unknown): void {
    this.notice = { text: messageOf(error), isProblem: true };
  }
}
