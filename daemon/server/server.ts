import { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import type { Env } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { Channel } from "./connection/channel.ts";
import { Connection } from "./connection/connection.ts";
import { dispatch } from "./dispatch.ts";
import type { Daemon } from "./requests/handler.ts";

const FAREWELL_MS = 1000;

/** The open connections. Emits `change` as they come and go. */
export class Server extends EventEmitter<{ change: [] }> {
  readonly connections = new Set<Connection>();

  constructor(private readonly defaultEnv: Env) {
    super();
  }

  accept(socket: Socket, daemon: Daemon): void {
    if (this.connections.size >= LIMITS.connections) {
      turnAway(socket);
      return;
    }
    const connection = new Connection(socket, this.defaultEnv, () => closeIfFinished(connection, daemon));
    const { channel } = connection;
    channel.rpc.onRequest((method, params) => dispatch(method, params, connection, daemon));
    channel.on("over", () => {
      this.connections.delete(connection);
      for (const [sessionId] of daemon.subscriptions.of(connection))
        daemon.subscriptions.unsubscribe(sessionId, connection);
      daemon.toolServers.remove(connection);
      daemon.editors.remove(connection);
      this.emit("change");
    });
    this.connections.add(connection);
    this.emit("change");
  }

  closeFinished(daemon: Daemon): void {
    for (const connection of this.connections) closeIfFinished(connection, daemon);
  }

  /**
   * Lets what has been sent go out, but does not wait long for a client that is not reading. The sockets close with the
   * process, so that whoever sees that knows the database is closed too.
   */
  async sayFarewell(): Promise<void> {
    for (const connection of this.connections) connection.notify("daemon/stopped", "{}");
    const flushes = [...this.connections].map(
      ({ channel }) => new Promise<void>((resolve) => channel.socket.write("", () => resolve())),
    );
    await Promise.race([Promise.all(flushes), new Promise((resolve) => setTimeout(resolve, FAREWELL_MS))]);
  }
}

/** A half-closed client is served until it has its replies and the turns that it listens to are over. */
function closeIfFinished(connection: Connection, { subscriptions, turns }: Daemon): void {
  const { channel } = connection;
  if (!channel.hasEnded || !channel.isAnswered) return;
  const isOver = subscriptions.of(connection).every(([sessionId, { isLive }]) => isLive && !turns.isLive(sessionId));
  if (isOver) channel.socket.end();
  // A write of nothing fails if the client has gone altogether, which a read cannot tell from a half-close.
  else if (channel.socket.writable) channel.socket.write("");
}

function turnAway(socket: Socket): void {
  const refusal = new HearthError(
    "LimitExceeded",
    `The daemon has its limit of ${LIMITS.connections} connections. Close some.`,
  );
  const channel = new Channel(socket, () => socket.destroy(), refusal);
  socket.setTimeout(FAREWELL_MS, () => channel.refuse(refusal));
}
