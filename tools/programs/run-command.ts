import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync } from "node:fs";
import { Socket } from "node:net";
import { Readable, type Writable } from "node:stream";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { systemCode } from "../../protocol/errors.ts";
import { confine } from "../sandbox/confine.ts";
import { sandboxNote } from "../sandbox/sandbox.ts";
import { commandEnv } from "../system-shell.ts";
import { ToolError } from "../tool.ts";
import { CapturedOutput } from "./captured-output.ts";
import type { CommandHost } from "./host.ts";
import { pace } from "./pace.ts";
import { keepPipesReady, type Pipe, takePipes } from "./pipes.ts";
import { startTimeOf, TOKEN_VARIABLE } from "./process-table.ts";
import { endProcesses, isGroupAlive, type ProcessIdentity, type ProcessLedger } from "./processes.ts";

/** How long output is awaited after the program has exited, since a background child may hold the pipes for ever. */
const LINGER_MS = 100;
/** The exit code that shells give for a missing program. */
const NOT_FOUND = 127;
const LONGEST_REPORT = 8_000_000;

/** For `launch`, whose caller then writes to the pipe. */
export const OPEN_STDIN = Symbol("open stdin");

export interface Command {
  program: string;
  args: string[];
  /** Without one it runs until it ends or is cancelled. */
  timeoutMs?: number;
  /** How many characters of each stream to keep. */
  capacity: number;
  /** The working folder by default. */
  cwd?: string;
  stdin?: string | Uint8Array;
  /** The descriptor that it writes `report` to. With 2, it has no stderr besides. */
  reportOn?: 2 | 3;
  onOutput?(text: string): void;
  /** Keeps the input open after `stdin`, and gets it once the program has started. */
  onInput?(input: Writable): void;
}

export type Ending =
  { kind: "exited"; code: number } | { kind: "killed"; signal: string } | { kind: "timeout" } | { kind: "cancelled" };

export interface CommandResult {
  ending: Ending;
  stdout: CapturedOutput;
  stderr: CapturedOutput;
  report: string;
  /** The command started something that is still running. */
  leftRunning: boolean;
  /** For the model, if the command failed in the sandbox. */
  note?: string;
}

/** Runs a program with no terminal, and no input but `stdin`. A timeout or cancel ends all that it started. */
export async function runCommand(command: Command, host: CommandHost): Promise<CommandResult> {
  const { child, pid, identity, identified, released, streams } = await launchOnPipes(command, host);
  const output = capture(child, streams, command);
  if (command.onInput && child.stdin) {
    child.stdin.write(command.stdin ?? "");
    command.onInput(child.stdin);
  }
  const exited = new Promise<Ending>((resolve) => {
    child.once("exit", (code, signal) => {
      resolve(code === null ? { kind: "killed", signal: String(signal) } : { kind: "exited", code });
    });
  });

  const ending = await firstEnding(exited, command.timeoutMs, host.signal);
  await identified;
  const isStopped = ending.kind === "timeout" || ending.kind === "cancelled";
  if (isStopped) await endProcesses([identity]);
  // The immediate lets the event loop read what is already in the pipes, however late the timer fired.
  await Promise.race([output.closed, sleep(LINGER_MS).then(() => setImmediate())]);
  output.stop();
  await released;

  const leftRunning = !isStopped && isGroupAlive(pid);
  if (leftRunning) void forgetWhenGone(output.closed, pid, identity, host.processes);
  else host.processes.forget(identity.token);
  const isFine = ending.kind === "cancelled" || (ending.kind === "exited" && ending.code === 0);
  const note = host.sandbox && !isFine ? sandboxNote(host.sandbox) : undefined;
  return { ending, note, stdout: output.stdout, stderr: output.stderr, report: output.report(), leftRunning };
}

/** Does ahead of time what the next `runCommand` would have to wait for. */
export async function getReadyToRun(): Promise<void> {
  await Promise.all([keepPipesReady(), import("cross-spawn")]);
}

interface Streams {
  stdout: Readable;
  stderr: Readable;
}

async function launchOnPipes(command: Command, host: CommandHost): Promise<Launched & { streams: Streams }> {
  const pipes = await takePipes();
  const stdin = command.onInput ? OPEN_STDIN : command.stdin;
  try {
    const launched = await launch({ ...command, stdin, pipes }, host);
    const open = ({ read }: Pipe) => new Socket({ fd: read, readable: true, writable: false }).on("error", () => {});
    return { ...launched, streams: pipes ? { stdout: open(pipes[0]), stderr: open(pipes[1]) } : launched.child };
  } catch (error) {
    for (const { read } of pipes ?? []) closeSync(read);
    throw error;
  } finally {
    for (const { write } of pipes ?? []) closeSync(write);
  }
}

type Launch = Pick<Command, "program" | "args" | "cwd" | "reportOn"> & {
  stdin?: Command["stdin"] | typeof OPEN_STDIN;
  /** For stdout and stderr, which the child then has no streams for. */
  pipes?: [Pipe, Pipe];
};

interface Launched {
  /** Its output must be read, unless it was given `pipes`. */
  child: ChildProcess & Streams;
  pid: number;
  identity: ProcessIdentity;
  /** Settles once the ledger has the program's start time. */
  identified: Promise<void>;
  /** In a sandbox: resolves once the program has ended and the sandbox is cleared away. */
  released: Promise<void> | undefined;
}

/** Starts a program, in the sandbox if the host has one, and records it in the ledger. */
export async function launch(
  command: Launch,
  { folder, env, signal, processes, sandbox }: CommandHost,
): Promise<Launched> {
  const { program, args, cwd = folder.root, stdin } = command;
  // On Windows, Node alone cannot start the `.cmd` files that npm makes of programs.
  const { default: spawn } = await import("cross-spawn");
  if (signal.aborted) throw new ToolError("Cancelled before the command started.");
  if (!existsSync(cwd)) throw new ToolError(`The working folder ${cwd} no longer exists.`);
  if (args.some((arg) => arg.includes("\0"))) throw new ToolError("A command cannot hold a NUL character.");

  const identity: ProcessIdentity = { token: randomUUID() };
  const plain = { program, args, cwd, env: { ...commandEnv(env, folder.root), [TOKEN_VARIABLE]: identity.token } };
  const confined = sandbox && (await confine(plain, sandbox));
  const started = confined ?? plain;
  const [out = "pipe", errors = "pipe"] = command.pipes?.map(({ write }) => write) ?? [];
  processes.record(identity);
  let child: Launched["child"];
  try {
    child = spawn(started.program, started.args, {
      cwd,
      env: started.env,
      stdio: [stdin === undefined ? "ignore" : "pipe", out, errors, command.reportOn === 3 ? "pipe" : "ignore"],
      // A session of its own: one group to signal, and no terminal to prompt on.
      detached: process.platform !== "win32",
      windowsHide: true,
    }) as Launched["child"];
    // Node throws some failures to start, and emits the others.
    if (child.pid === undefined) await once(child, "spawn");
  } catch (error) {
    confined?.release();
    processes.forget(identity.token);
    const code = systemCode(error);
    if (code === "E2BIG") throw new ToolError("The command is too long for the system. Put it in a script file.");
    throw new ToolError(`${program} could not be started (${code}).`);
  }
  const pid = child.pid as number;
  // On Windows a program that is not there shows only as it ends, and then in place of the `exit` event.
  child.on("error", () => child.emit("exit", NOT_FOUND, null));
  // A program may end without reading, and how it ended tells the rest.
  for (const stream of child.stdio) stream?.on("error", () => {});
  if (stdin !== undefined && stdin !== OPEN_STDIN) child.stdin?.end(stdin);
  const identified = startTimeOf(pid).then((startedAt) => {
    if (startedAt === undefined) return;
    identity.leader = { pid, startedAt };
    processes.record(identity);
  });
  // A failure is raised where `identified` is awaited, once the command has ended.
  identified.catch(() => {});
  const released = confined && releaseAfter(child, identity, confined.release);
  released?.catch(() => {});
  return { child, pid, identity, identified, released };
}

/** A signal ends the sandbox's own program sooner than what runs inside it. */
async function releaseAfter(
  child: Pick<ChildProcess, "once">,
  identity: ProcessIdentity,
  release: () => void,
): Promise<void> {
  const code = await new Promise((resolve) => child.once("exit", resolve));
  if (code === null) await endProcesses([identity]).catch(() => {});
  release();
}

interface Capture {
  stdout: CapturedOutput;
  stderr: CapturedOutput;
  report(): string;
  closed: Promise<unknown>;
  stop(): void;
}

/** After `stop` the pipes are still drained, so that a background process neither blocks nor dies of a closed pipe. */
function capture(
  child: { stdio: readonly unknown[] } & Pick<ChildProcess, "exitCode" | "signalCode">,
  { stdout, stderr }: Streams,
  { capacity, onOutput, reportOn, timeoutMs }: Command,
): Capture {
  let isListening = true;
  const closings: Promise<void>[] = [];
  // What may go on for ever is paced: a job, and whatever a command leaves behind. Last words are read at once.
  const applies = () => !isListening || (timeoutMs === undefined && child.exitCode === null && !child.signalCode);
  const streams = [undefined, stdout, stderr, child.stdio[3]];
  for (const stream of streams) if (stream instanceof Readable) pace(stream, { applies });
  const reports = reportOn && streams[reportOn];
  const listen = (stream: Readable) => {
    const captured = new CapturedOutput(capacity);
    if (stream === reports) return captured;
    closings.push(new Promise((resolve) => stream.once("close", resolve)));
    stream.setEncoding("utf8").on("data", (text: string) => {
      if (!isListening) return;
      captured.add(text);
      onOutput?.(text);
    });
    return captured;
  };
  let report = "";
  if (reports instanceof Readable) {
    closings.push(new Promise((resolve) => reports.once("close", resolve)));
    reports.setEncoding("utf8").on("data", (text: string) => {
      if (report.length < LONGEST_REPORT) report += text;
    });
  }
  const stop = () => {
    isListening = false;
  };
  return {
    stdout: listen(stdout),
    stderr: listen(stderr),
    report: () => report,
    closed: Promise.all(closings),
    stop,
  };
}

async function firstEnding(
  exited: Promise<Ending>,
  timeoutMs: number | undefined,
  cancel: AbortSignal,
): Promise<Ending> {
  const done = new AbortController();
  const interrupted = new Promise<Ending>((resolve) => {
    if (cancel.aborted) resolve({ kind: "cancelled" });
    cancel.addEventListener("abort", () => resolve({ kind: "cancelled" }), { signal: done.signal });
  });
  const timedOut =
    timeoutMs === undefined ? exited : sleep<Ending>(timeoutMs, { kind: "timeout" }, { signal: done.signal });
  return Promise.race([exited, interrupted, timedOut]).finally(() => done.abort());
}

async function forgetWhenGone(
  closed: Promise<unknown>,
  pid: number,
  { token }: ProcessIdentity,
  ledger: ProcessLedger,
): Promise<void> {
  try {
    await closed;
    await sleep(LINGER_MS, undefined, { ref: false });
    if (!isGroupAlive(pid)) ledger.forget(token);
  } catch {
    // The ledger may have closed by now. A record that outlives its processes matches nothing, so it does no harm.
  }
}
