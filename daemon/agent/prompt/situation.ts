import { existsSync, opendirSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import type { Mode } from "../../../protocol/settings/permissions.ts";
import { head } from "../../../protocol/text.ts";
import type { GitHost } from "../../../tools/git/repository/access.ts";
import { Checkout } from "../../../tools/git/repository/checkout.ts";
import { operationIn, workingState } from "../../../tools/git/repository/working-state.ts";
import { testCommandOf } from "./test-command.ts";

/** A first reply waits no longer for git. */
const GIT_WAIT_MS = 1000;
const MOST_ENTRIES_READ = 1000;
/** In characters. */
const LAYOUT_ROOM = 500;
const CHANGES_ROOM = 200;
const LONGEST_NAME = 80;

/** The facts whose change is worth telling the whole situation again. */
export interface Occasion {
  date: string;
  mode: Mode;
  isAttended: boolean;
}

/** The day where the user is, as in 2030-01-31. */
export function todayFor({ TZ }: Env): string {
  const now = new Date();
  if (TZ) {
    try {
      return now.toLocaleDateString("sv", { timeZone: TZ.replace(/^:/, "") });
    } catch {
      // POSIX allows zones that Intl lacks. The machine's own is the best guess then.
    }
  }
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export function describeOccasion({ date, mode, isAttended }: Occasion): string {
  const company = isAttended
    ? "The user can be asked."
    : "Nobody is there to ask: decide for yourself. A call that needs approval is refused.";
  return `Today is ${date}. Mode: ${mode}. ${company}`;
}

/** Git's state, the top of the folder and the test command, of what `host.folder` admits. */
export async function describeFolder(host: GitHost): Promise<string[]> {
  if (!existsSync(host.folder.root)) return [];
  const git = gitState(host);
  const layout = layoutOf(host);
  const tests = testCommandOf(host.folder);
  return [`Git: ${await git}`, `Top level: ${layout}`, ...(tests ? [`Tests: ${tests}`] : [])];
}

async function gitState(host: GitHost): Promise<string> {
  const patience = AbortSignal.timeout(GIT_WAIT_MS);
  let checkout: Checkout;
  try {
    checkout = Checkout.at({ ...host, signal: AbortSignal.any([host.signal, patience]) }, undefined);
  } catch {
    return "not a repository";
  }
  try {
    const [{ headers, entries }, operation] = await Promise.all([workingState(checkout), operationIn(checkout)]);
    const branch = headers.get("branch.head") ?? "";
    const changed = entries.filter(({ name }) => checkout.admits(name)).map(({ name }) => checkout.shown(name));
    const withheld = entries.length > 0 ? "changes only in denied files" : "clean";
    return [
      branch === "(detached)" ? "detached HEAD" : `on ${plain(branch)}`,
      ...(operation ? [`${operation} under way`] : []),
      changed.length > 0 ? `uncommitted: ${listWithin(changed, CHANGES_ROOM)}` : withheld,
    ].join("; ");
  } catch {
    return patience.aborted ? "a repository whose status takes long to read" : "the status could not be read";
  }
}

/** Folders first, and hidden entries last. */
function layoutOf({ folder }: GitHost): string {
  const names: string[] = [];
  try {
    const listing = opendirSync(folder.root);
    try {
      for (let read = 0; read < MOST_ENTRIES_READ; read++) {
        const entry = listing.readSync();
        if (!entry) return listWithin(names.sort(byUse), LAYOUT_ROOM) || "empty";
        if (entry.name === ".git" || !folder.admits(join(folder.root, entry.name))) continue;
        names.push(entry.isDirectory() ? `${entry.name}/` : entry.name);
      }
      return `${MOST_ENTRIES_READ} entries or more`;
    } finally {
      listing.closeSync();
    }
  } catch {
    return "could not be listed";
  }
}

function byUse(a: string, b: string): number {
  const rank = (name: string): number => (name.startsWith(".") ? 2 : name.endsWith("/") ? 0 : 1);
  return rank(a) - rank(b) || (a < b ? -1 : 1);
}

function listWithin(names: string[], room: number): string {
  const shown: string[] = [];
  let left = room;
  for (const name of names) {
    left -= plain(name).length + 1;
    if (left < 0) return [...shown, `(${names.length - shown.length} more)`].join(" ");
    shown.push(plain(name));
  }
  return shown.join(" ");
}

/** A repository chooses its names, so none may pass for Hearth's own words or tags. */
function plain(name: string): string {
  const short = name.length > LONGEST_NAME ? `${head(name, LONGEST_NAME)}…` : name;
  return /[\s<>"\p{Cc}]/u.test(short) ? JSON.stringify(short).replaceAll("<", "\\u003c") : short;
}
