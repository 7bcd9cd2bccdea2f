import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";
import type { connect, Hearth } from "../../client/sdk/index.ts";
import type { ToolCall, ToolResult } from "../../protocol/content/content.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import { addressOf } from "../../protocol/wire/address.ts";
import { exchange } from "./daemon-probe.ts";
import { ScriptedModel } from "./model.ts";
import { type Finished, isAlive, type ProgramOptions, type RunningProgram, startProgram, until } from "./processes.ts";
import { Terminal, type TerminalOptions } from "./terminal.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
/** `HEARTH_TEST_CLI` points the tests at an installed copy. */
export const CLI = process.env.HEARTH_TEST_CLI ?? join(ROOT, "dist", "hearth.cjs");
/** A single executable is run as it is, and a script by the Node that runs the tests. */
export const isExecutable = process.env.HEARTH_TEST_CLI !== undefined && !realpathSync(CLI).endsWith(".cjs");
export const CLI_COMMAND: [string, ...string[]] = isExecutable ? [CLI] : [process.execPath, CLI];
export const API_KEY = "sk-ant-dummy-key-for-tests-0123456789";
const NOWHERE = "127.0.0.1:1";

type Env = ProgramOptions["env"];
type Files = Record<string, string | Uint8Array>;

export interface HarnessOptions {
  /** Written into the project folder. */
  files?: Files;
  /** Added to the clean environment. `undefined` removes a variable, here and in every other `env`. */
  env?: Env;
  /** The user's config file. A string is written as it is. */
  config?: object | string;
}

/** A scratch home, a project and a scripted model for one test. The daemon starts when a client first needs it. */
export async function startHearth({ files = {}, env = {}, config }: HarnessOptions = {}): Promise<Harness> {
  const harness = new Harness(await ScriptedModel.start(), env);
  onTestFinished(() => harness.close(), 30_000);
  harness.write(files);
  if (config !== undefined) harness.writeConfig(config);
  return harness;
}

export class Harness {
  /** Holds everything else, and has room for what must lie outside the project. */
  readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), "hearth-")));
  /** `HEARTH_HOME`. */
  readonly home = join(this.scratch, "state");
  /** `HOME`. */
  readonly userHome = join(this.scratch, "user");
  readonly project = join(this.scratch, "project");
  readonly configPath = join(this.home, "config.json");
  readonly model: ScriptedModel;
  readonly env: Env;

  readonly #closers: (() => unknown)[] = [];
  #toolClient: Promise<Hearth> | undefined;

  constructor(model: ScriptedModel, env: Env) {
    mkdirSync(this.userHome);
    mkdirSync(this.project);
    this.model = model;
    this.env = defined({
      PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
      LANG: "C.UTF-8",
      HOME: this.userHome,
      HEARTH_HOME: this.home,
      ANTHROPIC_API_KEY: API_KEY,
      ANTHROPIC_BASE_URL: model.url,
      // No test may find a model server that the developer has running.
      OLLAMA_HOST: NOWHERE,
      LLAMACPP_HOST: NOWHERE,
      LMSTUDIO_HOST: NOWHERE,
      ...env,
    });
  }

  get socket(): string {
    return addressOf(this.env).socket;
  }

  /** Paths are relative to the project, or absolute. */
  path(path: string): string {
    return resolve(this.project, path);
  }

  write(files: Files): void {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(path)), { recursive: true });
      writeFileSync(this.path(path), content);
    }
  }

  writeConfig(config: object | string): void {
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    writeFileSync(this.configPath, typeof config === "string" ? config : JSON.stringify(config), { mode: 0o600 });
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  exists(path: string): boolean {
    return existsSync(this.path(path));
  }

  /** Starts any program in the project, with the clean environment. */
  spawn(file: string, args: string[], options: Partial<ProgramOptions> = {}): RunningProgram {
    const program = startProgram(file, args, this.#inProject(options));
    this.#closers.push(() => program.child.kill("SIGKILL"));
    return program;
  }

  spawnCli(args: string[], options?: Partial<ProgramOptions>): RunningProgram {
    const [file, ...first] = CLI_COMMAND;
    return this.spawn(file, [...first, ...args], options);
  }

  cli(args: string[], options?: Partial<ProgramOptions>): Promise<Finished> {
    return this.spawnCli(args, options).finished;
  }

  /** Runs the CLI on a real terminal. Guard the test with `hasTmux`. */
  terminal(args: string[], options?: Partial<TerminalOptions>): Terminal {
    return this.terminalRunning([...CLI_COMMAND, ...args], options);
  }

  terminalRunning(command: string[], options: Partial<TerminalOptions> = {}): Terminal {
    const socket = join(this.scratch, `tmux-${this.#closers.length}`);
    const terminal = new Terminal(socket, command, this.#inProject(options));
    this.#closers.push(() => terminal.close());
    return terminal;
  }

  /** Connects through the built library. */
  async connect(options: Parameters<typeof connect>[0] = {}): Promise<Hearth> {
    const library = await import("hearth-agent");
    const hearth = await library.connect({ name: "test", ...options, env: defined({ ...this.env, ...options.env }) });
    this.#closers.push(() => hearth.close());
    return hearth;
  }

  /** Runs tools in the project as the user, with no model. */
  async run(calls: ToolCall[], cwd = "."): Promise<ToolResult[]> {
    this.#toolClient ??= this.connect();
    const hearth = await this.#toolClient;
    return (await hearth.call("tools/run", { cwd: this.path(cwd), calls })).results;
  }

  /** The session's log so far. It starts the daemon if none runs. */
  async events(sessionId: string): Promise<SessionEvent[]> {
    if ((await this.daemonPid()) === undefined) await this.cli(["daemon", "start"]);
    const messages = await exchange(this.socket, "session/subscribe", { sessionId });
    const response = messages.at(-1);
    if (!response?.result) throw new Error(`No events for ${sessionId}: ${response?.error?.message ?? "no daemon"}`);
    return messages.filter((message) => message.method === "session/event").map((message) => message.params);
  }

  /** `undefined` if no daemon answers. It starts none. */
  async daemonPid(): Promise<number | undefined> {
    return (await exchange(this.socket, "daemon/status")).at(-1)?.result?.pid;
  }

  /** Signals the daemon and waits until it has gone. */
  async killDaemon(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const pid = await this.daemonPid();
    if (pid === undefined) throw new Error("No daemon is running.");
    process.kill(pid, signal);
    await until(() => !isAlive(pid));
  }

  async close(): Promise<void> {
    // Clients go first, since one that reconnects would start another daemon.
    await Promise.allSettled(this.#closers.map(async (close) => close()));
    try {
      await this.#stopDaemon();
    } finally {
      await this.model.close();
      rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
    }
    expect(this.model.refusals, "requests that the scripted model refused").toEqual([]);
  }

  /** Asks first, so that the daemon ends the commands that it started. */
  async #stopDaemon(): Promise<void> {
    const pid = await this.daemonPid();
    if (pid === undefined) return;
    await exchange(this.socket, "daemon/stop", { when: "now" });
    try {
      await until(() => !isAlive(pid), 10_000);
    } catch {
      process.kill(pid, "SIGKILL");
      throw new Error("The daemon did not stop when asked, and was killed.");
    }
  }

  #inProject<Options extends Partial<ProgramOptions>>(options: Options): Options & ProgramOptions {
    return { ...options, cwd: this.path(options.cwd ?? "."), env: defined({ ...this.env, ...options.env }) };
  }
}

function defined(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined));
}
