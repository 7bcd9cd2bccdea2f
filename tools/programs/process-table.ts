import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename } from "node:path";
import { promisify } from "node:util";

/** The variable that carries a command's token to its processes. */
export const TOKEN_VARIABLE = "HEARTH_COMMAND_ID";
const TOKEN = new RegExp(`(?:^|[\\0 ])${TOKEN_VARIABLE}=([\\w-]+)`);

export interface RunningProcess {
  pid: number;
  group: number;
  /** Not read on Windows. */
  parent?: number;
  /** The program's file name, perhaps cut short. Not read on Windows. */
  name?: string;
  /** Only good for comparing with another reading. */
  startedAt: string;
  token?: string;
}

/** Every live process, as far as this user may look. */
export async function listProcesses(): Promise<RunningProcess[]> {
  if (process.platform === "linux") return listFromProc();
  return process.platform === "win32" ? listFromPowerShell("") : listFromPs(["-ax"]);
}

/** `undefined` once the process has ended. */
export async function startTimeOf(pid: number): Promise<string | undefined> {
  if (process.platform === "linux") return readStat(pid)?.startedAt;
  const listing = process.platform === "win32" ? listFromPowerShell(`-Id ${pid}`) : listFromPs(["-p", String(pid)]);
  const [found] = await listing.catch(() => []);
  return found?.startedAt;
}

async function listFromProc(): Promise<RunningProcess[]> {
  const found: RunningProcess[] = [];
  for (const name of await readdir("/proc")) {
    const entry = /^\d+$/.test(name) ? readStat(Number(name)) : undefined;
    if (!entry) continue;
    const environment = await readFile(`/proc/${name}/environ`, "latin1").catch(() => "");
    found.push({ ...entry, token: TOKEN.exec(environment)?.[1] });
  }
  return found;
}

let bootId: string | undefined;

function readStat(pid: number): RunningProcess | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    // proc(5): after the name come the state, the parent and the group; the 20th is the start, in ticks since boot.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    bootId ??= readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim();
    const name = stat.slice(stat.indexOf("(") + 1, stat.lastIndexOf(")"));
    return fields[0] === "Z"
      ? undefined
      : { pid, name, parent: Number(fields[1]), group: Number(fields[2]), startedAt: `${bootId}+${fields[19]}` };
  } catch {
    return undefined;
  }
}

async function listFromPs(selection: string[]): Promise<RunningProcess[]> {
  const args = [...selection, "-Eww", "-o", "pid=,ppid=,pgid=,state=,lstart=,command="];
  const env = { LC_ALL: "C", TZ: "UTC" };
  const { stdout } = await promisify(execFile)("/bin/ps", args, { env, maxBuffer: Number.POSITIVE_INFINITY });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +(.{24})(.*)$/gm)].map(
    ([, pid, parent, group, startedAt = "", command = ""]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      name: basename(command.trim().split(" ")[0] ?? ""),
      startedAt,
      token: TOKEN.exec(command)?.[1],
    }),
  );
}

/** Windows has no process groups and does not show environments, so only a leader can be recognised. */
async function listFromPowerShell(selection: string): Promise<RunningProcess[]> {
  const script = `Get-Process ${selection} | ForEach-Object { '{0} {1}' -f $_.Id, $_.StartTime.Ticks }`;
  const args = ["-NoProfile", "-NonInteractive", "-Command", script];
  const { stdout } = await promisify(execFile)("powershell.exe", args, { windowsHide: true });
  return [...stdout.matchAll(/^(\d+) (\d+)/gm)].map(([, pid, startedAt = ""]) => ({
    pid: Number(pid),
    group: Number(pid),
    startedAt,
  }));
}
