import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import type { StoppedBy } from "../../protocol/content/event-parts.ts";
import { messageOf } from "../../protocol/errors.ts";
import { applyDelta, applyEvent, createView } from "../core/view/reducer.ts";
import type { Hearth, Session, SessionEvent } from "../sdk/index.ts";
import { type Choices, choicesOf, settingOf } from "./choices.ts";
import { availableCommands, orderOf } from "./commands.ts";
import { Feed } from "./feed.ts";
import type { Servers } from "./mcp-servers.ts";
import { askEditor } from "./permissions.ts";
import { readPrompt } from "./prompt.ts";

export const CLIENT_NAME = "acp";
export type Start = "replay" | "live";

const STOP_REASONS: Partial<Record<StoppedBy, "max_turn_requests" | "max_tokens" | "refusal">> = {
  maxIterations: "max_turn_requests",
  maxTokens: "max_tokens",
  refusal: "refusal",
  loop: "max_turn_requests",
};
// A provider that is slow to list its models must not hold up the thread.
const MODELS_WAIT_MS = 1500;

/** One session, as one editor has it open. */
export class Thread {
  private view = createView();
  private feed: Feed;
  private stopWatching = (): void => {};
  private servers: Servers = {};
  private models: string[] = [];
  private usualModel: string | undefined;
  /** This editor's prompts that have not ended, by key. */
  private readonly prompts = new Map<string, AbortController>();
  private sent: Promise<unknown> = Promise.resolve();
  private reported: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly hearth: Hearth,
    private readonly session: Session,
    private readonly editor: acp.AgentContext,
    private readonly capabilities: acp.ClientCapabilities,
  ) {
    this.feed = this.newFeed("", 0);
  }

  /** Resolves once the history has been sent. Opening it again leaves its prompts running. */
  async open(start: Start, servers: Servers): Promise<Choices> {
    const { cwd, seq, queued, state } = await this.session.info();
    this.servers = servers;
    await this.lend();
    this.stopWatching();
    const view = createView();
    this.view = view;
    const feed = this.newFeed(cwd, start === "replay" ? 0 : seq);
    this.feed = feed;
    const { editor, session } = this;
    const hasForms = Boolean(this.capabilities.elicitation?.form);
    this.stopWatching = await session.watch({
      // Only the log says who began a turn that is under way.
      after: start === "live" && state === "idle" ? seq : 0,
      resume: true,
      onEvent: (event) => {
        feed.show(applyEvent(view, event));
        if (event.seq > seq) this.react(event);
      },
      onDelta: (delta) => feed.show(applyDelta(view, delta)),
      onApproval: (approval, signal) =>
        askEditor(approval, { editor, sessionId: session.id, cwd: feed.cwd, hasForms, signal }),
      onError: (error) => feed.note(error.message),
    });
    if (start === "replay") await session.markSeen();
    if (queued > 0) this.report(() => this.hearth.call("session/resume", { sessionId: session.id }));
    const choices = await this.firstChoices();
    await this.sent;
    // An editor drops updates for a session until it has the response that names it.
    setImmediate(() => this.report(() => Promise.all([this.showCommands(), this.showUsage()])));
    return choices;
  }

  async prompt(blocks: acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const { typed, attached, images } = readPrompt(blocks);
    const [id, stop] = [randomUUID(), new AbortController()];
    this.prompts.set(id, stop);
    try {
      const { text, ...order } = await orderOf(this.hearth, this.feed.cwd, typed);
      if (stop.signal.aborted) return { stopReason: "cancelled" };
      let stoppedBy: StoppedBy | undefined;
      const { status, reason } = await this.session.send(
        [text || (images.length > 0 ? "See the image." : ""), ...attached].join("\n\n"),
        {
          id,
          ...order,
          images: images.length > 0 ? images : undefined,
          unattended: "wait",
          signal: stop.signal,
          onEvent: (event) => {
            if (event.type === "turn.ended") stoppedBy = event.stoppedBy;
          },
        },
      );
      await this.reported;
      await this.sent;
      if (status === "cancelled" || stop.signal.aborted) return { stopReason: "cancelled" };
      if (status === "completed") return { stopReason: "end_turn" };
      const stopReason = stoppedBy && STOP_REASONS[stoppedBy];
      if (stopReason) return { stopReason };
      throw new Error(reason ?? `The turn ended as ${status}.`);
    } finally {
      this.prompts.delete(id);
    }
  }

  /** Some editors send this as a view closes, so it never reaches a turn that a terminal or a script began. */
  async cancel(): Promise<void> {
    for (const stop of this.prompts.values()) stop.abort();
    const { turn } = this.view;
    if (this.prompts.size === 0 && turn?.prompt?.by === CLIENT_NAME)
      await this.hearth.call("session/cancel", { sessionId: this.session.id, turnId: turn.turnId });
  }

  close(): void {
    for (const stop of this.prompts.values()) stop.abort();
    this.stopWatching();
  }

  async choose(id: string, value: unknown): Promise<acp.SetSessionConfigOptionResponse> {
    await this.session.update({ settings: settingOf(id, value) });
    return { configOptions: (await this.choices()).configOptions };
  }

  /** An editor answers with an error for a file that it does not have. */
  async readBuffer(path: string): Promise<string | undefined> {
    const reply = await this.editor.request("fs/read_text_file", { sessionId: this.session.id, path }).catch(() => {});
    return reply?.content;
  }

  reconnected(): void {
    this.lend().catch((error: unknown) => this.feed.note(messageOf(error)));
  }

  /** What the daemon holds in memory only. */
  private async lend(): Promise<void> {
    const { hearth, servers } = this;
    const sessionId = this.session.id;
    await Promise.all([
      this.capabilities.fs?.readTextFile && hearth.call("session/serveBuffers", { sessionId }),
      Object.keys(servers).length > 0 && hearth.call("session/setMcpServers", { sessionId, servers }),
    ]);
  }

  private newFeed(cwd: string, after: number): Feed {
    // A replay shows even the prompts that are still running.
    const replayed = new Set(this.prompts.keys());
    return new Feed({
      view: this.view,
      cwd,
      after,
      send: (update) => this.send(update),
      isOwnKey: (key) => this.prompts.has(key) && !replayed.has(key),
    });
  }

  private react(event: SessionEvent): void {
    if (event.type === "turn.ended")
      this.report(() => Promise.all([this.session.markSeen(event.turnId), this.showUsage()]));
    if (event.type === "session.updated" && event.settings) this.report(() => this.showChoices());
    if (event.type === "session.updated" && event.cwd) this.report(() => this.showCommands());
  }

  /** Runs, in order, the updates that first need a call to the daemon. */
  private report(work: () => Promise<unknown>): void {
    this.reported = this.reported.then(work).catch((error: unknown) => this.feed.note(messageOf(error)));
  }

  private async firstChoices(): Promise<Choices> {
    const { settings, sources } = await this.hearth.call("config/get", { sessionId: this.session.id });
    // With no provider named, the list is that of the local server which a turn would find.
    const listing = this.hearth.call("models/list", { provider: sources.provider && settings.provider }).then(
      ({ models, model }) => {
        this.models = models;
        this.usualModel = model;
      },
      // The model in force is still offered, and a prompt will name the fault.
      () => {},
    );
    const isLate = await Promise.race([listing, sleep(MODELS_WAIT_MS, true, { ref: false })]);
    if (isLate) void listing.then(() => this.report(() => this.showChoices()));
    return this.choices();
  }

  private async choices(): Promise<Choices> {
    const { settings, sources } = await this.hearth.call("config/get", { sessionId: this.session.id });
    const model = sources.model ? settings.model : (this.usualModel ?? settings.model);
    return choicesOf({ ...settings, model }, this.models);
  }

  private async showChoices(): Promise<void> {
    const { modes, configOptions } = await this.choices();
    this.send({ sessionUpdate: "current_mode_update", currentModeId: modes.currentModeId });
    this.send({ sessionUpdate: "config_option_update", configOptions });
  }

  private async showCommands(): Promise<void> {
    const commands = await availableCommands(this.hearth, this.feed.cwd);
    this.send({ sessionUpdate: "available_commands_update", availableCommands: commands });
  }

  private async showUsage(): Promise<void> {
    const { used, window } = await this.hearth.call("session/context", { sessionId: this.session.id });
    const { cost, title } = await this.session.info();
    if (title) this.send({ sessionUpdate: "session_info_update", title });
    const known = cost.usd === null ? undefined : { amount: cost.usd, currency: "USD" };
    if (window) this.send({ sessionUpdate: "usage_update", used, size: window, cost: known });
  }

  /** An update fails only when the editor has gone. */
  private send(update: acp.SessionUpdate): void {
    this.sent = this.editor.notify("session/update", { sessionId: this.session.id, update }).catch(() => {});
  }
}
