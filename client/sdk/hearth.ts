import { resolve } from "node:path";
import type { Role } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";
import type { BufferCallback, Params, Result } from "../../protocol/methods/methods.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { Client } from "../core/client.ts";
import { Session } from "../core/session.ts";
import { type AgentOptions, profileOf } from "../core/tools.ts";
import { dial } from "./dial.ts";
import { Logs } from "./logs.ts";

export interface ConnectOptions {
  /** Shown to other clients as the cause of this one's events. */
  name?: string;
  /** Finds the daemon, and is what this connection's turns run with. Defaults to `process.env`. */
  env?: Env;
  /** A person is there to answer approvals for the sessions that this connection follows. */
  approver?: boolean;
  role?: Role;
  /** Defaults to true. `always` starts one even at a `HEARTH_SOCKET` where this home's daemon has never listened. */
  autoStart?: boolean | "always";
  /** Defaults to true. */
  reconnect?: boolean;
  /** Ends the wait for the daemon, and the connection once there is one. */
  signal?: AbortSignal;
  onConnection?(state: "lost" | "restored"): void;
  /** Takes what commands print during a `tools/run` with `live`. */
  onOutput?(text: string): void;
  /** Gives a file as an editor shows it, after `session/serveBuffers`. Call that again when a connection is restored. */
  onBufferRead?(request: BufferCallback): Promise<string | undefined>;
}

export interface SessionOptions extends Omit<AgentOptions, "agent"> {
  /** The main agent: the id of a built-in or custom one, or a definition. */
  agent?: string | AgentOptions["agent"];
  /** Defaults to the current folder. */
  cwd?: string;
  settings?: SessionSettings;
  /** Work in a new git worktree of `cwd`, on a new branch. */
  worktree?: Params<"session/create">["worktree"];
  /** Told where that worktree is. */
  onWorktree?(worktree: NonNullable<Result<"session/create">["worktree"]>): void;
}

export class Hearth extends Client {
  readonly logs = new Logs(this);

  async createSession({
    cwd = ".",
    settings,
    agent,
    worktree,
    onWorktree,
    ...options
  }: SessionOptions = {}): Promise<Session> {
    const choice =
      typeof agent === "string"
        ? { agent, profile: profileOf(options) }
        : { profile: profileOf({ ...options, agent }) };
    const { sessionId, worktree: made } = await this.call("session/create", {
      cwd: resolve(cwd),
      settings,
      worktree: worktree || undefined,
      ...choice,
    });
    if (made) onWorktree?.(made);
    if (options.tools) await this.serveTools(sessionId, options.tools);
    return new Session(this, sessionId);
  }

  /** Takes an id or a unique prefix of one. */
  async openSession(sessionId: string): Promise<Session> {
    return new Session(this, (await this.call("session/get", { sessionId })).sessionId);
  }
}

/** Connects to this user's daemon, and starts it if need be. Call `close()` to let your program exit. */
export async function connect(options: ConnectOptions = {}): Promise<Hearth> {
  const { name = "library", env = process.env, autoStart = true, reconnect = true } = options;
  const reach = (mayStart: boolean) => dial({ ...options, name, env, autoStart: mayStart && autoStart });
  return new Hearth(await reach(true), { ...options, reconnect, dial: reach });
}
