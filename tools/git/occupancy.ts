import { readdir, readFile, readlink } from "node:fs/promises";
import { contains } from "../folder.ts";
import type { GitAccess } from "./repository/access.ts";

interface Resident {
  cwd: string;
  label: string;
}

/** Returns how to describe who works in one of these folders. Where they nest, a place belongs to the innermost. */
export async function occupancyOf(folders: string[], git: GitAccess): Promise<(folder: string) => string> {
  const innermostFirst = folders.toSorted((a, b) => b.length - a.length);
  const withHome = <Item extends { cwd: string }>(items: Item[]) =>
    items.map((item) => ({ ...item, home: innermostFirst.find((folder) => contains(folder, item.cwd)) }));
  const sessions = withHome(git.sessions());
  const processes = process.platform === "linux" ? withHome(await visibleProcesses()) : undefined;

  return (folder) => {
    const own = sessions.filter(({ home }) => home === folder);
    const active = own.find(({ isInTurn }) => isInTurn) ?? own.find(({ isAttached }) => isAttached);
    if (active) return `occupied (session ${active.id.slice(0, 8)} ${active.isInTurn ? "is in a turn" : "is open"})`;
    const resident = processes?.find(({ home }) => home === folder);
    if (resident) return `occupied (${resident.label})`;
    if (own.length === 0) return "unknown (no Hearth session has worked here)";
    if (!processes) return "unknown (its sessions are at rest, but other programs cannot be seen)";
    return "idle (its sessions are at rest, and no visible process is in it)";
  };
}

async function visibleProcesses(): Promise<Resident[]> {
  const found: Resident[] = [];
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    try {
      const cwd = await readlink(`/proc/${pid}/cwd`);
      const [, name, parent] = /\((.*)\) \S (\d+)/s.exec(await readFile(`/proc/${pid}/stat`, "utf8")) ?? [];
      const isOwnQuestion = name === "git" && Number(parent) === process.pid;
      if (!isOwnQuestion) found.push({ cwd, label: `process ${pid}, ${name}` });
    } catch {
      // The process has ended, or is another user's.
    }
  }
  return found;
}
