import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, literal } from "./checkout.ts";

export interface Entry {
  name: string;
  kind: "tracked" | "conflict" | "untracked";
  /** Git's letters for the index and for the working file. A dot is no change. */
  staged: string;
  unstaged: string;
  /** The name before a rename. */
  from?: string;
}

export interface WorkingState {
  /** Such as `branch.upstream`. */
  headers: Map<string, string>;
  entries: Entry[];
}

/** How many fields of `--porcelain=v2` stand before the name, by the record's type. */
const FIELDS: Record<string, number> = { "1": 8, "2": 9, u: 10, "?": 1 };

/** With `names`, the files of an untracked folder are listed one by one. */
export async function workingState(checkout: Checkout, names: string[] = []): Promise<WorkingState> {
  const options = ["--porcelain=v2", "-z", "--branch", "--ahead-behind", "--ignore-submodules=dirty"];
  const untracked = `--untracked-files=${names.length > 0 ? "all" : "normal"}`;
  const records = (await checkout.records("status", ...options, untracked, "--", ...names.map(literal))).values();
  const state: WorkingState = { headers: new Map(), entries: [] };
  for (const record of records) {
    const fields = record.split(" ");
    const [type = "", second = ""] = fields;
    if (type === "#") {
      state.headers.set(second, fields.slice(2).join(" "));
      continue;
    }
    const [staged = ".", unstaged = "."] = type === "?" ? ".?" : second;
    const kind = type === "?" ? "untracked" : type === "u" ? "conflict" : "tracked";
    const from = type === "2" ? records.next().value : undefined;
    state.entries.push({ name: fields.slice(FIELDS[type]).join(" "), kind, staged, unstaged, from });
  }
  return state;
}

/** By the file that git keeps meanwhile. A rebase comes first, since it merges and picks as it goes. */
const OPERATIONS = [
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["rebase-merge", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["sequencer", "cherry-pick"],
  ["BISECT_LOG", "bisect"],
] as const;
export type Operation = (typeof OPERATIONS)[number][1];

export async function operationIn(checkout: Checkout): Promise<Operation | undefined> {
  const folder = await checkout.gitFolder();
  return OPERATIONS.find(([file]) => existsSync(join(folder, file)))?.[1];
}

export function howToFinish(operation: Operation): string {
  if (operation === "bisect") return "git bisect good or git bisect bad; git bisect reset ends it";
  return `git ${operation} --continue, or give up with git ${operation} --abort`;
}
