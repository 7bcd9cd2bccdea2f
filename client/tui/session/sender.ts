import { type Attachment, withAttachments } from "../../../protocol/content/attachments.ts";
import type { Gather } from "../../../protocol/content/gather.ts";
import { splitSlashCommand } from "../../../protocol/settings/slash-commands.ts";
import { oneLine } from "../../../protocol/text.ts";
import { readResources } from "../../args/mcp-mentions.ts";
import { readMentions } from "../../args/path-mentions.ts";
import { promptSettings } from "../../args/turn-flags.ts";
import { toolLine } from "../../display/format.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Hearth, Session } from "../../sdk/index.ts";
import type { Surface } from "../terminal/surface.ts";
import { style } from "../text/theme.ts";
import type { Feed } from "./feed.ts";
import { type NextGoal, Outbox, type Typed } from "./outbox.ts";
import { OwnCommand } from "./shell-escape.ts";
import type { Status } from "./status.ts";

/** What a sender needs of its chat. */
interface Owner {
  readonly hearth: Hearth;
  readonly session: Session;
  readonly status: Status;
  readonly options: Parameters<typeof promptSettings>[0];
  readonly surface: Surface;
  readonly feed: Feed;
  nextGoal: NextGoal | undefined;
  complain(error: unknown): void;
}

/** Acts on what is typed, in order, and takes back what has not run yet. */
export class Sender {
  readonly outbox = new Outbox();
  ownCommand: OwnCommand | undefined;
  /** Submissions are acted on in order, though some must first wait for the daemon. */
  private work: Promise<void> = Promise.resolve();
  /** What has been submitted, and waits for its turn in `work`. */
  private readonly unsent = new Set<{ text: string }>();
  /** Settles once the prompt that is on its way has reached the daemon, or failed to. */
  private sending: Promise<unknown> = Promise.resolve();
  /** The output of `!commands`, which goes with the next prompt. */
  private held: Attachment[] = [];

  constructor(
    private readonly chat: Owner,
    private readonly runSlashCommand: (line: string, delivery: "steer" | "queue") => Promise<void>,
  ) {}

  submit(text: string, delivery: "steer" | "queue"): void {
    if (!text) return;
    const submission = { text };
    this.unsent.add(submission);
    this.work = this.work
      .then(() => (this.unsent.delete(submission) ? this.act(text, delivery) : undefined))
      .catch((error) => {
        this.chat.complain(error);
        // A command is in the history. Left in the input, it would be glued to what is typed next.
        if (!splitSlashCommand(text)) this.chat.surface.offer(text);
      })
      .finally(() => this.chat.surface.refresh());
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
    const goal = compact ? undefined : this.chat.nextGoal;
    const deliver = async (): Promise<void> => {
      const mentioned = compact ? [] : await this.attachmentsOf(typed);
      await this.chat.hearth.call("session/prompt", {
        ...withAttachments(text, [...held, ...mentioned]),
        sessionId: this.chat.session.id,
        id: this.outbox.add({ line: goal ? `${goal.line}\n${typed}` : typed, held }),
        compact,
        until: goal?.until,
        gather,
        // A goal is a turn of its own, and so is a command that gathers.
        delivery: goal || gather ? "queue" : delivery,
        unattended: "wait",
        settings: promptSettings(this.chat.options),
      });
      if (!compact) this.held = [];
      if (goal) this.chat.nextGoal = undefined;
    };
    const delivered = deliver();
    this.sending = delivered.catch(() => {});
    return delivered;
  }

  stopTurn(): void {
    this.work = this.cancelTurn().catch((error) => this.chat.complain(error));
  }

  /** Puts this terminal's newest unread prompt back into the input. */
  withdrawLast(): void {
    const { chat } = this;
    this.outbox.withdrawLast(chat.hearth, chat.session.id).then(
      (taken) => {
        if (taken.length > 0) chat.surface.giveBack(this.reclaim(taken).join("\n"));
        else chat.feed.note("That prompt has been read already.");
      },
      (error) => chat.complain(error),
    );
  }

  close(): void {
    this.ownCommand?.stop();
    for (const { text } of this.unsent) this.chat.feed.note(`Not sent: ${text}`, style.yellow);
    this.unsent.clear();
  }

  /** The `!command` that runs, and what waits behind it. */
  ownCommandLines(): string[] | undefined {
    const next = [...this.unsent].map(({ text }) => style.dim(`  Next: ${printableLine(oneLine(text, 200))}`));
    return this.ownCommand && [...this.ownCommand.lines(this.chat.surface.width), ...next];
  }

  private async attachmentsOf(typed: string): Promise<Attachment[]> {
    const { hearth, status, feed } = this.chat;
    const { attachments, refused, warnings } = await readMentions(hearth, status.info.cwd, typed);
    if (refused[0])
      throw new Error(`@${refused[0].name} cannot be attached, so nothing was sent. ${refused[0].reason}`);
    const resources = await readResources(hearth, () => status.info.cwd, typed);
    for (const warning of warnings) feed.note(printableLine(warning), style.yellow);
    return [...attachments, ...resources];
  }

  /** Keeps the attachments of prompts that did not run for the next one, and returns their lines. */
  private reclaim(prompts: Typed[]): string[] {
    this.held = [...prompts.flatMap(({ held }) => held), ...this.held];
    return prompts.map(({ line }) => line);
  }

  /** Stops the turn. This terminal's prompts that have not been read go back into the input, and do not run. */
  private async cancelTurn(): Promise<void> {
    const waiting = [...this.unsent].filter(({ text }) => !text.startsWith("!") && !splitSlashCommand(text));
    for (const submission of waiting) this.unsent.delete(submission);
    const lines = waiting.map(({ text }) => text);
    try {
      await this.sending;
      const returned = await this.outbox.cancel(this.chat.hearth, this.chat.session.id);
      lines.unshift(...this.reclaim(returned));
    } finally {
      if (lines.length > 0) this.chat.surface.giveBack(lines.join("\n"));
    }
  }

  private act(text: string, delivery: "steer" | "queue"): Promise<void> {
    if (text.startsWith("!")) return this.runCommand(text.slice(1).trim());
    if (text.startsWith("\\!")) return this.send(text.slice(1), delivery, undefined, text);
    return splitSlashCommand(text) ? this.runSlashCommand(text, delivery) : this.send(text, delivery);
  }

  private async runCommand(text: string): Promise<void> {
    if (!text) throw new Error("Put a command after the !, such as !git status.");
    this.chat.feed.echo(text, "!");
    const command = new OwnCommand(text);
    this.ownCommand = command;
    const result = await command.run(this.chat.status.info.cwd).finally(() => {
      this.ownCommand = undefined;
    });
    if (!result) return this.chat.feed.note(`${command.output.trimEnd()}\nStopped.`.trimStart());
    this.chat.feed.say([
      ...printable(result.text).split("\n").slice(0, -1),
      toolLine(result, style, this.chat.surface.width),
    ]);
    this.held.push({ name: `the output of ${oneLine(text, 60)}`, text: result.text });
  }
}
