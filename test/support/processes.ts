import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import { vi } from "vitest";

/** An `env` for a program that does without git or the daemon after a second or so, which a busy machine can take. */
export const PATIENT = { NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, "patient.cjs"))}` };

export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunningProgram {
  child: ChildProcessWithoutNullStreams;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  finished: Promise<Finished>;
}

export interface ProgramOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  /** Written and then closed. `null` leaves stdin open. */
  stdin?: string | Buffer | null;
}

export function startProgram(file: string, args: string[], { cwd, env, stdin = "" }: ProgramOptions): RunningProgram {
  const child = spawn(file, args, { cwd, env });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  // A program may exit without reading its input.
  child.stdin.on("error", () => {});
  if (stdin !== null) child.stdin.end(stdin);
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
  return { child, output, finished };
}

/** For `test.skipIf(!hasProgram("socat"))`. */
export function hasProgram(name: string): boolean {
  return spawnSync("sh", ["-c", 'command -v "$0"', name]).status === 0;
}

/** A zombie counts as gone: in a container, nothing may be there to reap it. */
export function isAlive(pid: number): boolean {
  const { stdout, error } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  if (error) throw error;
  return /^\s*[^Z\s]/.test(stdout);
}

/** Polls until `probe` returns something truthy without throwing, and returns that. */
export function until<Value>(probe: () => Value | Promise<Value>, timeout = 45_000): Promise<NonNullable<Value>> {
  return vi.waitFor(
    async () => {
      const value = await probe();
      if (!value) throw new Error(`Gave up waiting for ${probe}`);
      return value;
    },
    { timeout, interval: 15 },
  );
}
