// The two texts that a diff editor needs, from hunks and the one side that is on disk.
import { readFile, stat } from "node:fs/promises";
import type { Hunk } from "../../../core/diff/lines.ts";

const LARGEST_BYTES = 20_000_000;
const GAP = "⋯\n";
const NO_NEWLINE = "\\ No newline";

export interface Sides {
  before: string;
  after: string;
  /** For each hunk, the line of `after` where its first change is, counted from 0. */
  starts: number[];
  /** False if the hunks did not fit the file, and the sides hold only their lines. */
  isWhole: boolean;
}

export async function readSides(path: string, hunks: Hunk[], onDisk: "before" | "after"): Promise<Sides> {
  const text = await stat(path)
    .then((file) => (file.isFile() && file.size <= LARGEST_BYTES ? readFile(path, "utf8") : ""))
    .catch(() => "");
  return sidesOf(text, hunks, onDisk);
}

/** The sides differ by exactly the hunks, whatever `text` holds. */
export function sidesOf(text: string, hunks: Hunk[], known: "before" | "after"): Sides {
  const lines = text.replace(/^\ufeff/, "").match(/[^\n]*\n|[^\n]+/g) ?? [];
  const parts = hunks.map((hunk) => ({
    at: Math.max(0, (known === "before" ? hunk.oldStart : hunk.newStart) - 1),
    lead: hunk.lines.findIndex((line) => !line.startsWith(" ")),
    before: sideOf(hunk, "-"),
    after: sideOf(hunk, "+"),
  }));
  const isWhole = parts.every((part) => part[known].every((line, index) => line === lines[part.at + index]));
  const sides = { before: [] as string[][], after: [] as string[][] };
  const starts: number[] = [];
  let [next, length] = [0, 0];
  for (const part of parts) {
    const between = isWhole ? lines.slice(next, part.at) : part.at > next ? [GAP] : [];
    sides.before.push(between, part.before);
    sides.after.push(between, part.after);
    starts.push(length + between.length + Math.max(0, part.lead));
    length += between.length + part.after.length;
    next = part.at + part[known].length;
  }
  const rest = isWhole ? lines.slice(next).join("") : "";
  return { before: sides.before.flat().join("") + rest, after: sides.after.flat().join("") + rest, starts, isWhole };
}

/** What hunks say that two texts cannot, such as that a file is binary or executable. */
export function remarksOf(hunks: Hunk[]): string[] {
  const remarks = hunks.flatMap(({ lines }) =>
    lines.filter((line) => line[0] === "\\" && !line.startsWith(NO_NEWLINE)),
  );
  return remarks.map((line) => line.slice(2));
}

function sideOf({ lines }: Hunk, sign: "+" | "-"): string[] {
  return lines.flatMap((line, index) =>
    line[0] === sign || line[0] === " " ? line.slice(1) + (lines[index + 1]?.startsWith(NO_NEWLINE) ? "" : "\n") : [],
  );
}
