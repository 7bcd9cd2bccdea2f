import { execFile } from "node:child_process";
import { constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

/** Making pipes takes a process, so several are made at once. */
const AT_ONCE = 16;
const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

/** Two descriptors, which the taker must close. */
export interface Pipe {
  read: number;
  write: number;
}

const spare: Pipe[] = [];
let making: Promise<void> | undefined;

/**
 * Pipes for a child's stdout and stderr. Node gives a child sockets, and Linux cannot open a socket by a name such as
 * /dev/stderr. `undefined` on other systems, which have no such trouble, and where no pipe can be made.
 */
export async function takePipes(): Promise<[Pipe, Pipe] | undefined> {
  while (spare.length < 2) if (!(await keepPipesReady())) return undefined;
  return spare.splice(0, 2) as [Pipe, Pipe];
}

/** Returns whether pipes can be had. */
export async function keepPipesReady(): Promise<boolean> {
  if (process.platform !== "linux") return false;
  if (spare.length >= 2) return true;
  making ??= makePipes().finally(() => {
    making = undefined;
  });
  return making.then(
    () => true,
    () => false,
  );
}

/** A named pipe that is open at both ends needs its name no longer. */
async function makePipes(): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "hearth-pipes-"));
  try {
    const paths = Array.from({ length: AT_ONCE }, (_, index) => join(folder, String(index)));
    await promisify(execFile)("mkfifo", ["-m", "600", ...paths], { env: { PATH: SYSTEM_PATH } });
    for (const path of paths) {
      const read = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
      spare.push({ read, write: openSync(path, constants.O_WRONLY) });
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
