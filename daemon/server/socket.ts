import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { dirname } from "node:path";
import { HearthError } from "../../protocol/errors.ts";
import type { Address } from "../../protocol/wire/address.ts";

/** The daemon's socket. Only the holder of the lock may open it, since that replaces a stale one. */
export class Listener {
  private server: Server | undefined;

  constructor(
    private readonly address: Address,
    private readonly onSocket: (socket: Socket) => void,
  ) {}

  get isDeleted(): boolean {
    return process.platform !== "win32" && !existsSync(this.address.socket);
  }

  /** Opening it again leaves the connections that it has accepted as they are. */
  async open(): Promise<void> {
    this.close();
    this.server = await listen(this.address, this.onSocket);
  }

  /** Also removes whatever is at the socket's path. */
  close(): void {
    this.server?.close();
    this.server = undefined;
  }
}

async function listen(address: Address, onSocket: (socket: Socket) => void): Promise<Server> {
  if (process.platform !== "win32") await clearWay(address);
  const server = createServer({ allowHalfOpen: true }, onSocket);
  // The socket is made private as it is created: a chmod afterwards would leave a moment for others to connect.
  const umask = process.umask(0o177);
  server.listen(address.socket);
  process.umask(umask);
  await once(server, "listening");
  return server;
}

async function clearWay({ socket, chosen }: Address): Promise<void> {
  const folder = dirname(socket);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const { uid } = lstatSync(folder);
  if (!chosen && uid !== process.getuid?.()) {
    throw new HearthError("Forbidden", `${folder} belongs to another user. Remove it, or set HEARTH_HOME elsewhere.`);
  }
  const existing = lstatSync(socket, { throwIfNoEntry: false });
  if (!existing) return;
  if (!existing.isSocket() || (await answers(socket))) {
    throw new HearthError("Busy", `${socket} is in use by something else. Set HEARTH_SOCKET to another path.`);
  }
  rmSync(socket);
}

async function answers(path: string): Promise<boolean> {
  const probe = connect(path);
  try {
    await once(probe, "connect");
    return true;
  } catch {
    return false;
  } finally {
    probe.destroy();
  }
}
