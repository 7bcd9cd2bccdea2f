import { isError, messageOf } from "../../protocol/errors.ts";
import { type Mode, modeAfter } from "../../protocol/settings/permissions.ts";
import { plural } from "../../protocol/text.ts";
import { VERSION } from "../../protocol/version.ts";
import { applyDelta, applyEvent, createView } from "../core/view/reducer.ts";
import type { Change } from "../core/view/view.ts";
import { shortId } from "../display/format.ts";
import { goalLines } from "../display/lasting.ts";
import { printable } from "../display/printable.ts";
import { nextStepsLine } from "../display/work.ts";
import type { Hearth, Session, SessionEvent } from "../sdk/index.ts";
import { runSlashCommand, slashCommands } from "./commands.ts";
import { activityLines, waitLine } from "./session/activity.ts";
import { Asker } from "./session/asker.ts";
import { ringFor } from "./session/bell.ts";
import { Feed, type FeedOptions } from "./session/feed.ts";
import type { NextGoal } from "./session/outbox.ts";
import { Sender } from "./session/sender.ts";
import { contextAfter, fetchStatus, openingLines, type Status, statusLines } from "./session/status.ts";
import { Transcript } from "./session/transcript.ts";
import type { Surface } from "./terminal/surface.ts";
import { style, useTheme } from "./text/theme.ts";

const REPLAYED_TURNS = 5;
const CHANGES_CONTEXT = ["session.updated", "session.undone", "history.compacted", "worktree.removed"];
const CHANGES_INFO = ["request.served", "agent.finished", "turn.ended", "watch.added", "watch.ended", "landing.ended"];

export interface ChatOptions extends FeedOptions {
  /** `--yolo` covers this terminal's prompts, and is not kept with the session. */
  yolo: boolean;
  createSurface(chat: Chat): Surface;
}

/** One terminal's part in a session: it follows the events, and acts on what is typed. */
export class Chat {
  readonly surface: Surface;
  /** Resolves when the user leaves. */
  readonly left: Promise<void>;
  feed: Feed;
  view = createView({ keepsHistory: true });
  /** For `/save`. */
  events: SessionEvent[] = [];
  transcript = new Transcript();
  nextGoal: NextGoal | undefined;
  readonly sender: Sender = new Sender(this, (line, delivery) => runSlashCommand(this, line, delivery));
  private others: string[] = [];
  private unwatch = (): void => {};
  private onLeave = (): void => {};
  private readonly asker = new Asker(this);
  private lostAt: number | undefined;

  constructor(
    readonly hearth: Hearth,
    public session: Session,
    public status: Status,
    readonly options: ChatOptions,
  ) {
    useTheme(status.settings.theme);
    this.left = new Promise((resolve) => {
      this.onLeave = resolve;
    });
    this.feed = new Feed(options, { width: 80, print: () => {} });
    this.surface = options.createSurface(this);
  }

  get isBusy(): boolean {
    return (
      (this.view.turn ?? this.view.landing) !== undefined ||
      this.sender.ownCommand !== undefined ||
      this.lostAt !== undefined
    );
  }

  /** Whether what is drawn changes by itself, as a spinner does. */
  get isMoving(): boolean {
    return this.isBusy && (!this.view.turn?.rest || this.sender.ownCommand !== undefined || this.lostAt !== undefined);
  }

  get mode(): Mode {
    return modeAfter(this.status.settings.mode, this.options.yolo ? { autoApprove: true } : {});
  }

  /** Shows a session's last turns, and follows it in place of the one before. */
  async follow(session: Session): Promise<void> {
    const status = await fetchStatus(
      this.hearth,
      session.id,
      session === this.session ? this.status.context : undefined,
    );
    if (session.id !== this.session.id) await this.release();
    this.unwatch();
    const { surface, options } = this;
    Object.assign(this, {
      session,
      status,
      events: [],
      transcript: new Transcript(),
      others: [],
      view: createView({ keepsHistory: true }),
      feed: new Feed(options, surface),
    });
    useTheme(status.settings.theme);
    surface.print(["", ...openingLines(status, VERSION, this.mode, surface.width)]);

    let isLive = status.info.seq === 0;
    const backlog: Change[] = [];
    const onEvent = (event: SessionEvent): void => {
      this.events.push(event);
      const change = applyEvent(this.view, event);
      this.transcript.add(change);
      this.sender.outbox.event(event);
      if (isLive) return this.show(change);
      backlog.push(change);
      isLive = event.seq === status.info.seq;
      if (isLive) this.replay(backlog.splice(0));
    };
    this.unwatch = await session.watch({
      resume: true,
      onEvent,
      onDelta: (delta) => this.show(applyDelta(this.view, delta)),
      onClients: (names) => {
        this.others = names;
        surface.refresh();
      },
      onApproval: (approval, signal) => this.asker.ask(approval, signal),
      onError: (error) => this.complain(error),
    });
    await session.markSeen();
    await this.hearth.call("session/resume", { sessionId: session.id }).catch((error) => this.complain(error));
  }

  submit(text: string, delivery: "steer" | "queue"): void {
    this.sender.submit(text, delivery);
  }

  send(...prompt: Parameters<Sender["send"]>): Promise<void> {
    return this.sender.send(...prompt);
  }

  stop(): void {
    if (this.sender.ownCommand) this.sender.ownCommand.stop();
    else if (this.lostAt === undefined) this.sender.stopTurn();
  }

  dropNextGoal(): void {
    this.nextGoal = undefined;
    this.feed.note("The next prompt has no goal.");
  }

  leave(): void {
    this.sender.close();
    this.onLeave();
  }

  /** Stops following, and says how to come back. A session that was never used is not kept. */
  async release(): Promise<void> {
    this.unwatch();
    const id = shortId(this.session.id);
    const isUnused = this.events.every(({ type, by }) => type.startsWith("session.") && by === this.options.self);
    if (!isUnused || this.others.length > 0) {
      const work = this.view.landing ? "landing" : this.view.turn && "turn";
      this.feed.note(`${work ? `The ${work} goes on. ` : ""}Come back with: hearth attach ${id}`);
      if (!work && this.status.info.worktree?.state === "open") this.feed.note(nextStepsLine(id));
    } else if (this.lostAt === undefined) {
      await this.hearth.call("session/delete", { sessionId: this.session.id }).catch(() => {});
    }
  }

  /** The library reconnects by itself. The chat only shows the wait. */
  onConnection(state: "lost" | "restored"): void {
    this.lostAt = state === "lost" ? Date.now() : undefined;
    if (state === "lost") this.others = [];
    // A new daemon has none of the jobs.
    else this.refreshInfo().catch(() => {});
    this.surface.refresh();
  }

  async refreshStatus(): Promise<void> {
    const status = await fetchStatus(this.hearth, this.session.id);
    if (status.info.sessionId === this.session.id) this.status = status;
    this.surface.refresh();
  }

  waitLines(width: number): string[] {
    if (this.lostAt) return [waitLine("The daemon is away. Reconnecting", this.lostAt, width, "a prompt starts it")];
    const goal = this.nextGoal ? goalLines(this.nextGoal.until, style) : [];
    const activity = activityLines(this.view, this.status.settings.model, width, this.sender.outbox.hasUnread);
    return this.sender.ownCommandLines() ?? [...activity, ...goal];
  }

  statusLines(width: number): string[] {
    return statusLines(this.status, this.view, this.mode, this.others, width);
  }

  commands(): { name: string; about: string; takes?: string }[] {
    const written = this.status.commands.commands.map(({ name, description, argumentHint }) => ({
      name,
      about: printable(description),
      takes: argumentHint && printable(argumentHint),
    }));
    return [...slashCommands().filter(({ name }) => !written.some((own) => own.name === name)), ...written];
  }

  async findOnServers(typed: string): Promise<{ value: string; about: string }[]> {
    return (await this.hearth.call("mcp/complete", { cwd: this.status.info.cwd, typed })).offers;
  }

  async findFiles(query: string): Promise<string[]> {
    return (await this.hearth.call("files/find", { cwd: this.status.info.cwd, query })).paths;
  }

  private async refreshInfo(): Promise<void> {
    const status = await fetchStatus(this.hearth, this.session.id, this.status.context);
    if (status.info.sessionId === this.session.id) this.status = { ...status, context: this.status.context };
    this.surface.refresh();
  }

  private replay(changes: Change[]): void {
    const starts = changes.flatMap(({ type }, index) => (type === "turn.started" ? index : []));
    const hidden = Math.max(0, starts.length - REPLAYED_TURNS);
    if (hidden > 0) this.feed.note(`${plural(hidden, "earlier turn")}: F2 shows all.`);
    for (const change of changes.slice(hidden > 0 ? starts[hidden] : 0)) this.feed.show(change);
    this.surface.refresh();
  }

  private show(change: Change): void {
    this.feed.show(change);
    if (change.type === "assistant.message") {
      this.status.context = contextAfter(this.status.context, change);
      this.asker.forget();
    }
    ringFor(change, this.view, () => this.surface.bell());
    if (change.type === "turn.ended") void this.session.markSeen(change.turnId);
    const touchesJob = change.type === "job.ended" || (change.type === "tool.finished" && change.details?.job);
    if (touchesJob || CHANGES_INFO.includes(change.type)) this.refreshInfo().catch(() => {});
    if (CHANGES_CONTEXT.includes(change.type)) this.refreshStatus().catch(() => {});
    this.surface.refresh();
  }

  complain(error: unknown): void {
    const wayOut = isError(error, "Unreachable") ? " /resume finds the session again." : "";
    this.feed.note(messageOf(error) + wayOut, style.red);
  }
}
