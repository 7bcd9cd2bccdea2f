import { type Attachment, withAttachments } from "../../protocol/content/attachments.ts";
import type { Gather } from "../../protocol/content/gather.ts";
import { isError, messageOf } from "../../protocol/errors.ts";
import { type Mode, modeAfter } from "../../protocol/settings/permissions.ts";
import { splitSlashCommand } from "../../protocol/settings/slash-commands.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import { VERSION } from "../../protocol/version.ts";
import { readResources } from "../args/mcp-mentions.ts";
import { promptSettings } from "../args/turn-flags.ts";
import { applyDelta, applyEvent, createView } from "../core/view/reducer.ts";
import type { Change } from "../core/view/view.ts";
import { shortId, toolLine } from "../display/format.ts";
import { goalLines } from "../display/lasting.ts";
import { printable, printableLine } from "../display/printable.ts";
import { nextStepsLine } from "../display/work.ts";
import type { Answer, Approval, Hearth, Session, SessionEvent } from "../sdk/index.ts";
import { runSlashCommand, slashCommands } from "./commands.ts";
import { activityLines, waitLine } from "./session/activity.ts";
import { callsThatMayAsk, subAgentRequests } from "./session/allow-all.ts";
import { readMentions } from "./session/attachments.ts";
import { ringFor } from "./session/bell.ts";
import { Feed, type FeedOptions } from "./session/feed.ts";
import { mistypedMentions } from "./session/mistyped-mentions.ts";
import { type NextGoal, Outbox } from "./session/outbox.ts";
import { OwnCommand } from "./session/shell-escape.ts";
import { contextAfter, fetchStatus, openingLines, type Status, statusLines } from "./session/status.ts";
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
  /** For `/save` and the whole transcript. */
  events: SessionEvent[] = [];
  nextGoal: NextGoal | undefined;
  private others: string[] = [];
  private unwatch = (): void => {};
  private onLeave = (): void => {};
  /** Submissions are acted on in order, though some must first wait for the daemon. */
  private work: Promise<void> = Promise.resolve();
  private ownCommand: OwnCommand | undefined;
  /** What has been submitted, and waits for its turn in `work`. */
  private readonly unsent = new Set<{ text: string }>();
  private readonly outbox = new Outbox();
  /** Settles once the prompt that is on its way has reached the daemon, or failed to. */
  private sending: Promise<unknown> = Promise.resolve();
  /** The output of `!commands`, which goes with the next prompt. */
  private held: Attachment[] = [];
  /** What `A` has allowed: calls of this session's last reply, or approvals of its sub-agents. */
  private accepted = new Set<string>();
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
      (this.view.turn ?? this.view.landing) !== undefined || this.ownCommand !== undefined || this.lostAt !== undefined
    );
  }

  /** Whether what is drawn changes by itself, as a spinner does. */
  get isMoving(): boolean {
    return this.isBusy && (!this.view.turn?.rest || this.ownCommand !== undefined || this.lostAt !== undefined);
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
      this.outbox.event(event);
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
      onApproval: (approval, signal) => this.ask(approval, signal),
      onError: (error) => this.complain(error),
    });
    await session.markSeen();
    await this.hearth.call("session/resume", { sessionId: session.id }).catch((error) => this.complain(error));
  }

  submit(text: string, delivery: "steer" | "queue"): void {
    if (!text) return;
    const submission = { text };
    this.unsent.add(submission);
    this.work = this.work
      .then(() => (this.unsent.delete(submission) ? this.act(text, delivery) : undefined))
      .catch((error) => {
        this.complain(error);
        // A command is in the history. Left in the input, it would be glued to what is typed next.
        if (!splitSlashCommand(text)) this.surface.offer(text);
      })
      .finally(() => this.surface.refresh());
  }

  /** Sends a prompt as it is. Only what the user `typed` attaches files; the text of a command does not. */
  send(
    text: string,
    delivery: "steer" | "queue" = "steer",
    compact?: true,
    typed = text,
    gather?: Gather,
  ): Promise<void> {
    const held = compact ? [] : this.held;
    const goal = compact ? undefined : this.nextGoal;
    const deliver = async (): Promise<void> => {
      const mentioned = compact ? [] : await readMentions(this.hearth, this.status.info.cwd, typed);
      if (!compact) mentioned.push(...(await readResources(this.hearth, () => this.status.info.cwd, typed)));
      const mistyped = compact ? [] : mistypedMentions(this.status.info.cwd, typed);
      for (const name of mistyped.filter((each) => !mentioned.some((attached) => attached.name === each)))
        this.feed.note(
          `There is no ${printableLine(name)}, so @${printableLine(name)} attaches nothing.`,
          style.yellow,
        );
      await this.hearth.call("session/prompt", {
        ...withAttachments(text, [...held, ...mentioned]),
        sessionId: this.session.id,
        id: this.outbox.add({ line: goal ? `${goal.line}\n${typed}` : typed, held }),
        compact,
        until: goal?.until,
        gather,
        // A goal is a turn of its own, and so is a command that gathers.
        delivery: goal || gather ? "queue" : delivery,
        unattended: "wait",
        settings: promptSettings(this.options),
      });
      if (!compact) this.held = [];
      if (goal) this.nextGoal = undefined;
    };
    const delivered = deliver();
    this.sending = delivered.catch(() => {});
    return delivered;
  }

  stop(): void {
    if (this.ownCommand) this.ownCommand.stop();
    else if (this.lostAt === undefined) this.work = this.cancelTurn().catch((error) => this.complain(error));
  }

  dropNextGoal(): void {
    this.nextGoal = undefined;
    this.feed.note("The next prompt has no goal.");
  }

  leave(): void {
    this.ownCommand?.stop();
    for (const { text } of this.unsent) this.feed.note(`Not sent: ${text}`, style.yellow);
    this.unsent.clear();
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
    this.surface.refresh();
  }

  async refreshStatus(): Promise<void> {
    const status = await fetchStatus(this.hearth, this.session.id);
    if (status.info.sessionId === this.session.id) this.status = status;
    this.surface.refresh();
  }

  waitLines(): string[] {
    if (this.lostAt) return [waitLine("The daemon is away. Reconnecting", this.lostAt, "a prompt starts it")];
    const next = [...this.unsent].map(({ text }) => style.dim(`  Next: ${printableLine(oneLine(text, 200))}`));
    if (this.ownCommand) return [...this.ownCommand.lines(), ...next];
    const goal = this.nextGoal ? goalLines(this.nextGoal.until, style) : [];
    return [...activityLines(this.view, this.status.settings.model), ...goal];
  }

  statusLines(width: number): string[] {
    return statusLines(this.status, this.view.turn, this.mode, this.others, width);
  }

  /** All of the session, with thinking and whole results. */
  transcript(width: number): string[] {
    const all: string[][] = [];
    const feed = new Feed(
      { ...this.options, thinking: true, verbose: true },
      { width, print: (lines) => all.push(lines) },
    );
    const view = createView();
    for (const event of this.events) feed.show(applyEvent(view, event));
    return all.flat();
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

  /** Stops the turn. This terminal's prompts that have not been read go back into the input, and do not run. */
  private async cancelTurn(): Promise<void> {
    const waiting = [...this.unsent].filter(({ text }) => !text.startsWith("!") && !splitSlashCommand(text));
    for (const submission of waiting) this.unsent.delete(submission);
    const lines = waiting.map(({ text }) => text);
    try {
      await this.sending;
      const returned = await this.outbox.cancel(this.hearth, this.session.id);
      this.held = [...returned.flatMap(({ held }) => held), ...this.held];
      lines.unshift(...returned.map(({ line }) => line));
    } finally {
      if (lines.length > 0) this.surface.giveBack(lines.join("\n"));
    }
  }

  private act(text: string, delivery: "steer" | "queue"): Promise<void> {
    if (text.startsWith("!")) return this.runCommand(text.slice(1).trim());
    if (text.startsWith("\\!")) return this.send(text.slice(1), delivery, undefined, text);
    return splitSlashCommand(text) ? runSlashCommand(this, text, delivery) : this.send(text, delivery);
  }

  private async runCommand(text: string): Promise<void> {
    if (!text) throw new Error("Put a command after the !, such as !git status.");
    this.feed.echo(text, "!");
    const command = new OwnCommand(text);
    this.ownCommand = command;
    const result = await command.run(this.status.info.cwd).finally(() => {
      this.ownCommand = undefined;
    });
    if (!result) return this.feed.note(`${command.output.trimEnd()}\nStopped.`.trimStart());
    this.feed.say([...printable(result.text).split("\n").slice(0, -1), toolLine(result, style, this.surface.width)]);
    this.held.push({ name: `the output of ${oneLine(text, 60)}`, text: result.text });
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
      // Some servers number the calls of each reply afresh.
      this.accepted.clear();
    }
    ringFor(change, this.view, () => this.surface.bell());
    if (change.type === "turn.ended") void this.session.markSeen(change.turnId);
    if (CHANGES_INFO.includes(change.type)) this.refreshInfo().catch(() => {});
    if (CHANGES_CONTEXT.includes(change.type)) this.refreshStatus().catch(() => {});
    this.surface.refresh();
  }

  private async ask(approval: Approval, signal: AbortSignal): Promise<Answer> {
    const { callId, approvalId, tool, question, warning } = approval;
    const isOwn =
      approval.sessionId === this.session.id && !this.view.questions.get(approvalId)?.request.childSessionId;
    this.feed.request(approval);
    if (this.accepted.has(isOwn ? callId : approvalId) && !question && !warning) return "allow";
    let pending: string[] = [];
    const countPending = (): number => {
      pending = isOwn ? callsThatMayAsk(this.view, callId) : subAgentRequests(this.view, approvalId);
      return tool === "ask_user" || (question && tool.startsWith("mcp:")) ? 1 : pending.length;
    };
    this.surface.bell();
    const verdict = await this.surface.ask(approval, countPending, signal);
    if (verdict !== "all") return verdict;
    this.accepted = new Set(pending);
    return "allow";
  }

  private complain(error: unknown): void {
    const wayOut = isError(error, "Unreachable") ? " /resume finds the session again." : "";
    this.feed.note(messageOf(error) + wayOut, style.red);
  }
}
