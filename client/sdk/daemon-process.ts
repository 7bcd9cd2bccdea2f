import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { promisify } from "node:util";
import { type Address, statePaths } from "../../protocol/wire/address.ts";

/**
 * The process of the daemon at this address, found without its help. A pid file outlives a crash and its number is
 * given out again, so the system must also confirm that the process has this home's lock open.
 */
export async function findDaemonProcess({ home, socket }: Address): Promise<number | undefined> {
  const paths = statePaths(home);
  try {
    if (existsSync(paths.lastSocket) && readFileSync(paths.lastSocket, "utf8") !== socket) return undefined;
    const pid = Number(readFileSync(paths.pid, "utf8"));
    if (!Number.isInteger(pid) || pid <= 0) return undefined;
    process.kill(pid, 0);
    const isDaemon = process.platform === "win32" ? isOlderThan(pid, paths.pid) : hasOpen(pid, paths.lock);
    return (await isDaemon) ? pid : undefined;
  } catch {
    // The file or the process is gone, or is another user's.
    return undefined;
  }
}

async function hasOpen(pid: number, path: string): Promise<boolean> {
  if (process.platform !== "linux") return (await outputOf("/usr/sbin/lsof", "-ta", `-p${pid}`, "--", path)) !== "";
  const { dev, ino } = statSync(path);
  return readdirSync(`/proc/${pid}/fd`).some((fd) => {
    const file = statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false });
    return file?.dev === dev && file.ino === ino;
  });
}

/** Windows does not list open files. A process that got the number later also started after the file was written. */
async function isOlderThan(pid: number, path: string): Promise<boolean> {
  const script = `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('o')`;
  const started = await outputOf("powershell.exe", "-NoProfile", "-NonInteractive", "-Command", script);
  return Date.parse(started) <= statSync(path).mtimeMs;
}

async function outputOf(program: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)(program, args, { windowsHide: true, timeout: 10_000 })).stdout.trim();
}
