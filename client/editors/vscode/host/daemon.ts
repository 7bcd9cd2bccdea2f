import * as vscode from "vscode";
import { HearthError, isError, messageOf } from "../../../../protocol/errors.ts";
import type { Method, Params, Result } from "../../../../protocol/methods/methods.ts";
import { addressOf } from "../../../../protocol/wire/address.ts";
import type { Connection, Handshake } from "../../../core/connection.ts";
import { dial, isOursToStart } from "../../../sdk/dial.ts";
import type { Link } from "../wire/messages.ts";
import { findProgram, startDaemon, userEnv } from "./program.ts";

const LOOK_EVERY_MS = 1500;

/**
 * The window's connection. A daemon is started when the user wants something of it, and again when it dies. One that
 * has not been needed yet, or was stopped on purpose, is only looked for.
 */
export class Daemon implements vscode.Disposable {
  link: Link = { state: vscode.workspace.isTrusted ? "stopped" : "untrusted" };
  /** Set while `link` is connected. */
  connection: Connection | undefined;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onChange = this.changes.event;
  private readonly env = userEnv(process.env);
  private readonly closing = new AbortController();
  private readonly timer = setInterval(() => this.look(), LOOK_EVERY_MS);
  private attempts: Promise<unknown> = Promise.resolve();
  private underWay = 0;
  private hasDied = false;

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return (await this.start()).call(method, params);
  }

  /** Rejects with the reason that `link` then shows too. */
  start(): Promise<Connection> {
    return this.connect(true);
  }

  look(): void {
    if (this.connection || this.underWay > 0) return;
    this.connect(this.hasDied).catch(() => {});
    this.hasDied = false;
  }

  /** A further connection, to a daemon that runs. */
  dial(approver = false): Promise<Handshake> {
    if (!vscode.workspace.isTrusted) throw untrusted();
    return dial({ name: "vscode", env: this.env, approver, autoStart: false });
  }

  program(): string {
    if (!vscode.workspace.isTrusted) throw untrusted();
    return findProgram(vscode.workspace.getConfiguration("hearth").get("path", ""), this.env);
  }

  dispose(): void {
    this.closing.abort();
    clearInterval(this.timer);
    this.connection?.close();
  }

  private connect(mayStart: boolean): Promise<Connection> {
    this.underWay++;
    const attempt = this.attempts.then(() => this.connection ?? this.open(mayStart)).finally(() => this.underWay--);
    this.attempts = attempt.catch(() => {});
    return attempt;
  }

  private async open(mayStart: boolean): Promise<Connection> {
    if (!vscode.workspace.isTrusted) throw untrusted();
    try {
      const { connection } = await this.dial().catch(async (error: unknown) => {
        if (!mayStart || !isError(error, "Unreachable") || !isOursToStart(addressOf(this.env))) throw error;
        const program = this.program();
        this.set({ state: "connecting" });
        await startDaemon(program, this.env);
        return this.dial();
      });
      if (this.closing.signal.aborted) connection.close();
      this.connection = connection;
      void connection.closed.then(() => this.lose(connection));
      this.set({ state: "connected" });
      return connection;
    } catch (error) {
      if (mayStart || !isError(error, "Unreachable"))
        this.set({ state: isError(error, "NotFound") ? "missing" : "failed", reason: messageOf(error) });
      else if (this.link.state === "untrusted") this.set({ state: "stopped" });
      throw error;
    }
  }

  /** The timer does the restart, so that a daemon which keeps dying is not started without pause. */
  private lose({ wasStopped }: Connection): void {
    this.connection = undefined;
    this.hasDied = !wasStopped;
    if (!this.closing.signal.aborted) this.set({ state: wasStopped ? "stopped" : "connecting" });
  }

  private set(link: Link): void {
    this.link = link;
    this.changes.fire();
  }
}

function untrusted(): HearthError {
  return new HearthError("Forbidden", "Hearth runs commands and changes files, so it needs a trusted workspace.");
}
