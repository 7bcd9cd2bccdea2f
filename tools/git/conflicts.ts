import { lstatSync } from "node:fs";
import { messageOf } from "../../protocol/errors.ts";
import { plural } from "../../protocol/text.ts";
import { readWhole } from "../changes/overlay.ts";
import { isBinary } from "../text/encoding.ts";
import { defineReport, pageOf, withheldNote } from "./report.ts";
import { type Checkout, literal } from "./repository/checkout.ts";
import { blocksIn, rawLines } from "./repository/conflict-markers.ts";
import { howToFinish, operationIn } from "./repository/working-state.ts";

const CONTEXT_LINES = 2;

/** What the index holds of a conflicted file: a mode and a blob for each side that has it. */
export type Sides = Partial<Record<"base" | "ours" | "theirs", { mode: string; id: string }>>;

export async function conflictedFiles(checkout: Checkout, name = "."): Promise<Map<string, Sides>> {
  const files = new Map<string, Sides>();
  for (const record of await checkout.records("ls-files", "-z", "--unmerged", "--", literal(name))) {
    const [, mode = "", id = "", stage, file = ""] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    const side = stage === "1" ? "base" : stage === "2" ? "ours" : "theirs";
    files.set(file, { ...files.get(file), [side]: { mode, id } });
  }
  return files;
}

export const gitConflicts = defineReport({
  op: "conflicts",
  description: "Show each conflict with its lines, and how to finish.",
  args: ["path", "offset", "limit"],
  async answer(checkout, question, { budget, forModel }) {
    const [all, operation] = await Promise.all([conflictedFiles(checkout, question.name), operationIn(checkout)]);
    const finish = operation ? howToFinish(operation) : "commit";
    if (all.size === 0)
      return {
        text: `No conflicts.${operation ? ` Next: ${finish}.` : ""}`,
        outcome: "none",
        details: { counts: { files: 0 } },
      };
    const files = [...all].filter(([name]) => checkout.admits(name));
    const lines = [
      operation === "rebase"
        ? "In a rebase, ours is the branch being rebased onto, and theirs is your own commit."
        : "Ours is HEAD, and theirs is what is being brought in.",
      `Next: ${forModel ? "" : "git-resolve or "}edit each file, git add it, then ${finish}.`,
      ...withheldNote(all.size - files.length),
      ...files.flatMap(([name, sides]) => [`==> ${checkout.shown(name)} <==`, ...describe(checkout, name, sides)]),
    ];
    return {
      text: pageOf(lines, question, budget),
      outcome: plural(all.size, "file"),
      details: { counts: { files: all.size } },
    };
  },
});

function describe(checkout: Checkout, name: string, { ours, theirs }: Sides): string[] {
  if (!ours || !theirs)
    return [ours || theirs ? `Only ${ours ? "ours" : "theirs"} has this file.` : "Neither side has this file."];
  const place = { real: checkout.realOf(name), shown: checkout.shown(name) };
  try {
    const bytes = lstatSync(place.real).isFile() && readWhole(place);
    if (!bytes) return [`A link or a submodule: ours is ${ours.id}, theirs ${theirs.id}.`];
    const blocks = blocksIn(rawLines(bytes), place.shown);
    if (blocks.length === 0)
      return [
        isBinary(bytes)
          ? "It is binary: keep ours or theirs, whole."
          : "No markers: it may be resolved and not yet added.",
      ];
    const lines = bytes
      .toString()
      .replace(/\r?\n$/, "")
      .split(/\r?\n/);
    return blocks.flatMap(({ start, end }, index) => {
      const first = Math.max(0, start - CONTEXT_LINES);
      const rows = lines.slice(first, end + 1 + CONTEXT_LINES).map((line, at) => `${first + at + 1}\t${line}`);
      return [`Block ${index + 1}:`, ...rows];
    });
  } catch (error) {
    return [messageOf(error)];
  }
}
