import { setTimeout as sleep } from "node:timers/promises";
import { addressOf } from "../../../protocol/wire/address.ts";
import { withHearth } from "../../args/connection.ts";
import { findDaemonProcess } from "../../sdk/daemon-process.ts";
import { type ConnectOptions, type Hearth, HearthError } from "../../sdk/index.ts";

const KILL_WAIT_MS = 10_000;

export class NoAnswer extends HearthError {
  constructor(seconds: number) {
    super(
      "Busy",
      `The daemon did not answer in ${seconds} s. It is frozen or very busy. \`hearth daemon stop --now\` ends it.`,
    );
  }
}

/** For the commands that look after the daemon. Any other client waits for as long as the daemon takes. */
export async function withinSeconds<Result>(
  seconds: number,
  work: (hearth: Hearth) => Promise<Result>,
  options?: ConnectOptions,
): Promise<Result> {
  const signal = AbortSignal.timeout(seconds * 1000);
  return withHearth(work, { ...options, reconnect: false, signal }).finally(() => {
    if (signal.aborted) throw new NoAnswer(seconds);
  });
}

/** Returns the pid, once the process has let go of the lock. */
export async function killDaemon(): Promise<number> {
  if (process.env.HEARTH === "1") throw new HearthError("Forbidden", "An agent may not stop the daemon.");
  const address = addressOf(process.env);
  const pid = await findDaemonProcess(address);
  if (pid === undefined) {
    throw new HearthError(
      "Unreachable",
      `Nothing answers at ${address.socket}, and no process is known to be its daemon, so none was ended. ` +
        "On the daemon's machine, `hearth daemon logs` shows its pid, for `kill -9`.",
    );
  }
  process.kill(pid, "SIGKILL");
  const deadline = Date.now() + KILL_WAIT_MS;
  while ((await findDaemonProcess(address)) === pid) {
    if (Date.now() > deadline)
      throw new HearthError(
        "Busy",
        `The daemon (pid ${pid}) was killed, but the system still holds it. Check the disk.`,
      );
    await sleep(20);
  }
  return pid;
}
