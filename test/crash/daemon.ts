// A daemon that the test starts by itself, with its steps numbered.
import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Harness, ROOT } from "../support/index.ts";

export interface Fault {
  kind: "kill" | "error" | "full";
  /** The step, counted from 1. */
  at: number;
  only?: string;
}

export class SteppedDaemon {
  readonly exited: Promise<unknown>;
  /** False if it died first. */
  readonly listening: Promise<boolean>;
  isAlive = true;
  readonly #child: ChildProcess;
  readonly #report: string;

  /** `fault` counts from the daemon's start, and so falls in its recovery. */
  constructor(h: Harness, fault?: Fault) {
    this.#report = join(h.scratch, "struck");
    rmSync(this.#report, { force: true });
    const settings = { CRASH_FAULT: JSON.stringify(fault), CRASH_REPORT: this.#report, CRASH_FOLDER: h.project };
    this.#child = fork(join(ROOT, "dist", "daemon.cjs"), {
      execArgv: ["--require", join(import.meta.dirname, "steps.cjs")],
      env: { ...h.env, ...settings },
      stdio: ["ignore", "pipe", "inherit", "ipc"],
    });
    this.exited = once(this.#child, "exit").then(() => {
      this.isAlive = false;
    });
    this.listening = Promise.race([once(this.#child.stdout, "data").then(() => true), this.exited.then(() => false)]);
  }

  /** The step at which the fault struck, if it has. */
  get struck(): string | undefined {
    return existsSync(this.#report) ? readFileSync(this.#report, "utf8") : undefined;
  }

  /** Counts steps from now. Without a fault, it lifts the last one. */
  async set(fault?: Fault): Promise<void> {
    if (fault) rmSync(this.#report, { force: true });
    this.#child.send(fault ?? {}, () => {});
    await Promise.race([once(this.#child, "message"), this.exited]);
  }

  async kill(): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.exited;
  }
}
