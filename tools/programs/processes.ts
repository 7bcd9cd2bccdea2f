import { setTimeout as sleep } from "node:timers/promises";
import { listProcesses, type RunningProcess } from "./process-table.ts";

const GRACE_MS = 500;
const KILL_WAIT_MS = 1000;
const GIT_WAIT_MS = 2000;
const POLL_MS = 20;

/** Tells a command's processes from any that later get the same pid. */
export interface ProcessIdentity {
  /** A mark in the environment of the command and its children, recorded before anything starts. */
  token: string;
  /** The shell's pid, which is also its process group, and when it started. */
  leader?: { pid: number; startedAt: string };
}

/** Remembers what is running, so that a daemon can end what a killed one left behind. */
export interface ProcessLedger {
  /** Adds a record, or replaces the one with the same token. */
  record(identity: ProcessIdentity): void;
  forget(token: string): void;
}

/** Ends what is left of these commands: politely, so that they can remove their lock files, and then by force. */
export async function endProcesses(identities: ProcessIdentity[]): Promise<void> {
  if (identities.length === 0) return;
  const findLeft = leftoverFinder(identities);
  let left = await findLeft();
  const leaders = left.filter(({ pid }) => identities.some(({ leader }) => leader?.pid === pid));
  if (process.platform === "win32") await Promise.all(leaders.map(({ pid }) => terminateTree(pid)));
  for (const { pid } of left) signal(pid, "SIGTERM");

  const forceAt = Date.now() + GRACE_MS;
  while (left.length > 0 && Date.now() < forceAt + KILL_WAIT_MS) {
    await sleep(POLL_MS);
    left = await findLeft();
    if (Date.now() >= forceAt) for (const { pid } of left) signal(pid, "SIGKILL");
  }
}

/** Gives a git among these commands time to end by itself. Even a polite signal can leave its locks and half a rebase. */
export async function letGitFinish(identities: ProcessIdentity[]): Promise<void> {
  if (identities.length === 0) return;
  const findLeft = leftoverFinder(identities);
  const deadline = Date.now() + GIT_WAIT_MS;
  while (Date.now() < deadline && (await findLeft()).some(({ name }) => name === "git")) await sleep(POLL_MS);
}

export function isGroupAlive(leader: number): boolean {
  return process.platform !== "win32" && signal(-leader, 0);
}

/**
 * A command owns its leader, the leader's descendants, each process with its token, and each process that shares
 * with any of these a group which the command started.
 */
function leftoverFinder(identities: ProcessIdentity[]): () => Promise<RunningProcess[]> {
  const keyOf = ({ pid, startedAt }: { pid: number; startedAt: string }) => `${pid} ${startedAt}`;
  const tokens = new Set<string | undefined>(identities.map(({ token }) => token));
  const known = new Set(identities.flatMap(({ leader }) => (leader ? [keyOf(leader)] : [])));
  const leaderPids = new Set(identities.map(({ leader }) => leader?.pid));
  const isProven = (entry: RunningProcess) => tokens.has(entry.token) || known.has(keyOf(entry));
  return async () => {
    const running = (await listProcesses()).filter(({ pid }) => pid !== process.pid);
    const proven = running.filter(isProven);
    const groups = new Set(proven.map(({ group }) => group).filter((group) => leaderPids.has(group)));
    const family = new Set(proven.filter(({ pid }) => leaderPids.has(pid)));
    for (const { pid } of family) for (const entry of running) if (entry.parent === pid) family.add(entry);
    const left = running.filter((entry) => isProven(entry) || family.has(entry) || groups.has(entry.group));
    for (const entry of left) known.add(keyOf(entry));
    return left;
  };
}

/** For Windows, whose processes show neither group nor token. */
async function terminateTree(pid: number): Promise<void> {
  const { default: treeKill } = await import("tree-kill");
  await new Promise((resolve) => treeKill(pid, "SIGTERM", resolve));
}

/** False if the process is gone, or is another user's. */
function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}
