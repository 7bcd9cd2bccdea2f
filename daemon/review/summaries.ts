// What a board shows of sessions' changes. It is asked for twice a second, so a reading is kept for a while.
import { hash } from "node:crypto";
import { relative } from "node:path";
import type { WorkSummary } from "../../protocol/content/review.ts";
import { isError } from "../../protocol/errors.ts";
import type { Hunk } from "../../tools/changes/hunks.ts";
import { slashed } from "../../tools/folder.ts";
import { branchOf, checkoutOf } from "../config/files/checkout.ts";
import type { Caller } from "../log/caller.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Session } from "../store/sessions.ts";
import { type Change, changesOf } from "./changes.ts";
import { compare } from "./hunks.ts";

/** While its session works. One that is idle is read again at once if its log has moved on. */
const KEPT_WHILE_BUSY_MS = 2000;
const KEPT_MS = 10_000;
const MOST_COMPARED = 50;
/** On each side of a place. With fewer, braces and blank lines would look alike too often. */
const SIDE = 2;

interface Reading {
  seq: number;
  at: number;
  /** By name from the top of the checkout. Absent if the changes cannot be read. */
  files: Promise<Map<string, Change & { places?: Promise<Set<string>> }> | undefined>;
}

const readings = new Map<string, Reading>();

export async function summaries(services: OpServices, ids: string[], caller: Caller): Promise<WorkSummary[]> {
  const { store } = services;
  const all = [];
  for (const id of ids) {
    const session = ifThere(() => store.sessions.get(id));
    if (!session) continue;
    const worktree = store.worktrees.at(session.cwd);
    const { project } = checkoutOf(session.cwd);
    // Sessions that share a worktree share its changes, and of several attempts only one is meant to land.
    const party = worktree ? (worktree.groupId ?? worktree.root) : session.id;
    const isLive = worktree !== undefined || session.turnId !== undefined;
    all.push({ session, project, party, isLive, files: await read(services, session, caller).files });
  }
  const results: WorkSummary[] = [];
  for (const { session, project, party, isLive, files } of all) {
    const overlaps: WorkSummary["overlaps"] = [];
    for (const other of all.filter(
      (each) => isLive && each.isLive && each.project === project && each.party !== party,
    )) {
      const shared = [...(files?.keys() ?? [])].filter((name) => other.files?.has(name));
      for (const path of shared.slice(0, MOST_COMPARED)) {
        const [own, theirs] = [await placesIn(files?.get(path)), await placesIn(other.files?.get(path))];
        if ([...own].some((place) => theirs.has(place))) overlaps.push({ sessionId: other.session.id, path });
      }
    }
    results.push({ sessionId: session.id, branch: branchOf(session.cwd), files: files?.size, overlaps });
  }
  return results;
}

function ifThere(get: () => Session): Session | undefined {
  try {
    return get();
  } catch (error) {
    if (!isError(error, "NotFound")) throw error;
  }
}

function read(services: OpServices, session: Session, caller: Caller): Reading {
  const { id, seq, turnId, cwd } = session;
  const last = readings.get(id);
  if (last && (last.seq === seq || (turnId && Date.now() - last.at < KEPT_WHILE_BUSY_MS))) return last;
  const { root } = checkoutOf(cwd);
  const files = changesOf(services, session, { caller, session, signal: new AbortController().signal }).then(
    (changes) => new Map(changes.files.map((file) => [slashed(relative(root, file.real)), file])),
    () => undefined,
  );
  const reading = { seq, at: Date.now(), files };
  readings.set(id, reading);
  setTimeout(() => readings.get(id) === reading && readings.delete(id), KEPT_MS).unref();
  return reading;
}

async function placesIn(file: (Change & { places?: Promise<Set<string>> }) | undefined): Promise<Set<string>> {
  if (!file) return new Set();
  file.places ??= compare(file).then(
    ({ hunks }) => new Set(file.change === "added" || hunks.length === 0 ? ["all"] : hunks.flatMap(placesOf)),
    () => new Set(),
  );
  return file.places;
}

/**
 * The gaps between lines that a hunk touches, each known by the lines around it in the old text and in the new. Line
 * numbers would not do, since two worktrees may have begun at different commits.
 */
function placesOf({ body }: Hunk): string[] {
  const lines = body.split("\n").filter((line) => !line.startsWith("\\"));
  if (lines.length === 0) return ["all"];
  return ["-", "+"].flatMap((own) => {
    const side: string[] = [];
    const gaps = new Set<number>();
    for (const line of lines) {
      if (line[0] !== " ") gaps.add(side.length);
      if (line[0] === " " || line[0] === own) side.push(line.slice(1));
      if (line[0] === own) gaps.add(side.length);
    }
    const around = (gap: number) => [side.slice(Math.max(0, gap - SIDE), gap), side.slice(gap, gap + SIDE)];
    return [...gaps].map((gap) => hash("sha1", JSON.stringify(around(gap)), "base64"));
  });
}
