import * as vscode from "vscode";
import { isError, messageOf } from "../../../../protocol/errors.ts";
import type { Approval, SessionInfo } from "../../../../protocol/methods/methods.ts";
import type { Connection } from "../../../core/connection.ts";
import type { Buffers } from "./buffers.ts";
import type { Daemon } from "./daemon.ts";
import { isWithin, roots } from "./folders.ts";

const EVERY_MS = 1000;
const LATEST = 50;

/** Keeps reading the workspace's sessions and their open questions, whoever began them. */
export class Board implements vscode.Disposable {
  /** The most recently used first. */
  sessions: SessionInfo[] = [];
  approvals: Approval[] = [];
  /** Why the last reading failed. */
  fault: string | undefined;
  private readonly readings = new vscode.EventEmitter<void>();
  readonly onRead = this.readings.event;
  private readonly timer = setInterval(() => this.refresh(), EVERY_MS);
  private isReading = false;

  constructor(
    private readonly daemon: Daemon,
    private readonly buffers: Buffers,
  ) {
    daemon.onChange(() => this.refresh());
  }

  refresh(): void {
    const { connection } = this.daemon;
    if (!connection || this.isReading) return;
    this.isReading = true;
    void this.read(connection)
      .catch((error: unknown) => {
        if (!isError(error, "Unreachable") && !isError(error, "Stopping")) this.fault = messageOf(error);
      })
      .then(() => {
        this.isReading = false;
        this.readings.fire();
      });
  }

  dispose(): void {
    clearInterval(this.timer);
  }

  private async read(connection: Connection): Promise<void> {
    const folders = roots().map(({ path }) => path);
    const list = async (filter: { cwd?: string; inTurn?: true; inWorktree?: true }, limit = LATEST) =>
      (await connection.call("session/list", { ...filter, limit })).sessions;
    // `cwd` matches one folder only, so the sessions of its subfolders are picked from those of all folders.
    const [anywhere, own, { approvals }] = await Promise.all([
      Promise.all([list({ inTurn: true }, 1000), list({})]),
      Promise.all(folders.flatMap((cwd) => [list({ cwd }), list({ cwd, inWorktree: true })])),
      connection.call("approval/list", {}),
    ]);
    const below = anywhere.flat().filter(({ cwd }) => folders.some((folder) => isWithin(folder, cwd)));
    const byId = new Map([...below, ...own.flat()].map((session) => [session.sessionId, session]));
    await Promise.all([...byId.keys()].map((sessionId) => this.buffers.serve(sessionId)));
    this.sessions = [...byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
    this.approvals = approvals.filter(({ sessionId }) => byId.has(sessionId));
    this.fault = undefined;
  }
}
