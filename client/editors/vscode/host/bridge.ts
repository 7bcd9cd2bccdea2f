import { HearthError, messageOf } from "../../../../protocol/errors.ts";
import type { Method } from "../../../../protocol/methods/methods.ts";
import { oneLine } from "../../../../protocol/text.ts";
import type { Handshake } from "../../../core/connection.ts";
import { PAGE_METHODS } from "../../../web/server/methods.ts";
import type { Call, ToPanel } from "../wire/messages.ts";
import type { Board } from "./board.ts";
import type { Buffers } from "./buffers.ts";
import type { Daemon } from "./daemon.ts";

/** Each of these can lead to a read or a write before the board has next been read. */
const STARTS_WORK = new Set<string>(["session/prompt", "session/resume"] satisfies Method[]);
const NEWS = /^(approval\.|turn\.)/;

/** Gives the panel a connection of its own, for the methods that the web page may call. It never sees the environment. */
export class Bridge {
  private channel: { id: number; handshake?: Handshake; isDialling?: boolean } | undefined;

  constructor(
    private readonly daemon: Daemon,
    private readonly buffers: Buffers,
    private readonly board: Board,
    private readonly post: (message: ToPanel) => void,
  ) {
    daemon.onChange(() => this.dial());
    board.onRead(() => this.dial());
  }

  /** The answer comes once the window has a daemon, however long that takes. */
  open(id: number): void {
    this.close();
    this.channel = { id };
    void this.dial();
  }

  close(id = this.channel?.id): void {
    if (id !== this.channel?.id) return;
    this.channel?.handshake?.connection.close();
    this.channel = undefined;
  }

  async call(id: number, call: Call): Promise<void> {
    const handshake = this.channel?.id === id ? this.channel.handshake : undefined;
    if (!handshake) return;
    const response = await this.answer(call, handshake).then(
      (result) => ({ result }),
      (error: unknown) => {
        const { code, message } = error instanceof HearthError ? error : new HearthError("Internal", messageOf(error));
        return { error: { code, message } };
      },
    );
    this.post({ type: "rpc", channel: id, message: { jsonrpc: "2.0", id: call.id, ...response } });
  }

  private async answer({ method, params }: Call, { connection, info }: Handshake): Promise<unknown> {
    if (method === "initialize") return info;
    if (!PAGE_METHODS.has(method)) throw new HearthError("Forbidden", `The panel may not call ${oneLine(method, 80)}.`);
    if (STARTS_WORK.has(method)) await this.buffers.serve(String((params as { sessionId?: unknown }).sessionId));
    return connection.call(method as Method, params as never);
  }

  private async dial(): Promise<void> {
    const { channel } = this;
    if (!channel || channel.handshake || channel.isDialling || !this.daemon.connection) return;
    channel.isDialling = true;
    // After a failure, the next reading of the board tries again.
    channel.handshake = await this.daemon.dial(true).catch(() => undefined);
    channel.isDialling = false;
    const connection = channel.handshake?.connection;
    if (!connection || channel !== this.channel) return connection?.close();
    connection.onNotification = (method, params) => {
      this.post({ type: "rpc", channel: channel.id, message: { jsonrpc: "2.0", method, params } });
      if (NEWS.test((params as { type?: string } | undefined)?.type ?? "")) this.board.refresh();
    };
    // The answers that came just before the close go first.
    void connection.closed.then(() => setImmediate(() => this.post({ type: "closed", channel: channel.id })));
    this.post({ type: "opened", channel: channel.id });
  }
}
