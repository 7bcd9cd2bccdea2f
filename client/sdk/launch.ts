import { join } from "node:path";
import { type Env, minimalEnv } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import { type Address, DAEMON_EXIT_LOCKED } from "../../protocol/wire/address.ts";

export const DAEMON_SCRIPT = join(import.meta.dirname, "daemon.cjs");

/** Starts a daemon in the background. Resolves to true once it listens, and to false if another holds the lock. */
export async function launchDaemon(address: Address, env: Env): Promise<boolean> {
  const { spawn } = await import("node:child_process");
  const daemon = spawn(process.execPath, [DAEMON_SCRIPT], {
    env: {
      ...minimalEnv(env),
      HEARTH_HOME: address.home,
      HEARTH_SOCKET: address.chosen ? address.socket : undefined,
      // glibc would keep a heap for each of V8's threads, with megabytes that only that thread can use again.
      MALLOC_ARENA_MAX: "1",
    },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
    windowsHide: true,
  });
  let complaint = "";
  daemon.stderr.setEncoding("utf8").on("data", (text) => {
    complaint += text;
  });
  try {
    return await new Promise<boolean>((resolve, reject) => {
      daemon.on("error", reject);
      daemon.stdout.once("data", () => resolve(true));
      daemon.on("close", (code, signal) => {
        if (code === DAEMON_EXIT_LOCKED || signal === "SIGKILL") resolve(false);
        else
          reject(new HearthError("Unreachable", `The daemon could not start: ${complaint.trim() || (signal ?? code)}`));
      });
    });
  } finally {
    daemon.stdout.destroy();
    daemon.stderr.destroy();
    daemon.unref();
  }
}
