import { lstatSync } from "node:fs";
import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { readWhole } from "../changes/overlay.ts";
import type { FileChange } from "../file-change.ts";
import { contains, realPathOf } from "../folder.ts";
import { versionOf } from "../seen-files.ts";
import { defineTool, type Plan, type ToolContext, ToolError } from "../tool.ts";
import { type Provided, readProvided, removeFolder, updateProvided } from "./provided.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, nothingFound, RepoField } from "./repository/checkout.ts";
import { worktreesOf } from "./worktrees.ts";

const MOST_FILES = 200;
const NO_LOCAL_FILES = "The setting worktreeFiles names no local files.";

interface Work {
  changes: FileChange[];
  lines: string[];
  /** What the record is to gain, and to lose. */
  updates: [name: string, version: string | undefined][];
  ok: boolean;
  /** The provided folders to remove. They are too large for the journal, and set-up can make them again. */
  folders?: [name: string, kind: string][];
}

export const worktreeFiles = defineTool({
  name: "worktree",
  args: ["action", "repo..."],
  description:
    "setup copies the ignored files of the setting worktreeFiles into a worktree, and teardown removes what set-up made and nobody has changed.",
  level: "write",
  input: z.strictObject({ action: z.enum(["setup", "teardown"]), repo: RepoField }),
  async prepare({ action, repo }, context: ToolContext<GitHost>): Promise<Plan> {
    const checkout = Checkout.at(context, repo);
    const [main] = await worktreesOf(checkout);
    if (!main || main.isBare) throw new ToolError("This repository has no main checkout to take files from.");
    if (main.root === checkout.root) throw new ToolError("This is the main checkout. Name a worktree, with cwd:PATH.");
    if (action === "teardown") requireNoTurn(checkout, context);
    const work = await (action === "setup"
      ? setup(new Checkout(context, main.root), checkout, context)
      : teardown(checkout, await readProvided(checkout), context));
    const { changes, lines, updates, folders = [] } = work;
    if (folders.length > 0) context.requireWritable("worktree", "worktree teardown");
    return {
      summary: `worktree ${action}`,
      changes,
      isFormatted: true,
      async execute() {
        for (const [name, kind] of folders) {
          const isGone = await removeFolder(checkout.realOf(name.slice(0, -1)), kind);
          lines.push(isGone ? `Removed ${name}.` : `Left ${name}, which holds more than set-up put there.`);
          if (isGone) updates.push([name, undefined]);
          else work.ok = false;
        }
        await updateProvided(checkout, updates);
        const idle = action === "setup" ? NO_LOCAL_FILES : "No file was provided.";
        return {
          ok: work.ok,
          text: lines.join("\n") || idle,
          outcome: plural(changes.length, "file"),
          details: { counts: { files: changes.length } },
        };
      },
    };
  },
});

function requireNoTurn({ root }: Checkout, { git }: ToolContext<GitHost>): void {
  const id = git
    .sessions()
    .find(({ cwd, isInTurn }) => isInTurn && contains(root, cwd))
    ?.id.slice(0, 8);
  if (id) throw new ToolError(`Session ${id} is in a turn in this worktree. Wait, or run \`hearth cancel ${id}\`.`);
}

async function setup(main: Checkout, worktree: Checkout, { git, folder, files }: ToolContext<GitHost>): Promise<Work> {
  const work: Work = { changes: [], lines: [], updates: [], ok: true };
  const names = new Set<string>();
  for (const pattern of git.worktreeFiles(main.root)) {
    const options = ["-z", "--others", "--ignored", "--exclude-standard"];
    const found = await main.records("ls-files", ...options, "--", `:(glob)${pattern}`);
    if (found.length === 0) work.lines.push(`Skipped ${pattern}: it names no ignored, untracked file in ${main.root}.`);
    for (const name of found) names.add(name);
  }
  if (names.size > MOST_FILES)
    throw new ToolError(`worktreeFiles names ${names.size} files, and the most is ${MOST_FILES}. Narrow it.`);
  const ignored = await ignoredAmong(
    worktree,
    [...names].filter((name) => isPlainPlace(worktree, name)),
  );
  for (const name of names) {
    const [source, real] = [main.realOf(name), worktree.realOf(name)];
    const stats = lstatSync(source);
    const obstacle =
      ((git.isDenied(source) || !worktree.admits(name)) && "it is denied, or outside the working folder") ||
      ((!stats.isFile() || !isPlainPlace(worktree, name)) && "it is a link or a folder, or lies behind a link") ||
      (!ignored.has(name) && "it is tracked or not ignored in the worktree") ||
      ((lstatSync(real, { throwIfNoEntry: false }) || files.read(folder.placeOf(real))) && "it is there already");
    work.lines.push(obstacle ? `Skipped ${name}: ${obstacle}.` : `Provided ${name}.`);
    if (obstacle) continue;
    const after = readWhole({ real: source, shown: source });
    work.changes.push({ place: folder.placeOf(real), before: null, after, mode: stats.mode & 0o777 });
    work.updates.push([name, versionOf(after)]);
  }
  return work;
}

/** Teardown fails if a file stays, since `git worktree remove` would delete the file without asking. */
async function teardown(
  worktree: Checkout,
  provided: Provided,
  { folder, files }: ToolContext<GitHost>,
): Promise<Work> {
  const reachable = Object.keys(provided).filter((name) => isPlainPlace(worktree, name) && worktree.admits(name));
  const folders = Object.entries(provided).filter(([name]) => name.endsWith("/") && reachable.includes(name));
  const work: Work = { changes: [], lines: [], updates: [], ok: true, folders };
  const tracked = new Set(await worktree.records("ls-files", "-z"));
  for (const [name, version] of Object.entries(provided)) {
    if (name.endsWith("/") && reachable.includes(name)) continue;
    const place = folder.placeOf(worktree.realOf(name));
    const before = reachable.includes(name) ? files.read(place) : undefined;
    if (before === null || (before && !tracked.has(name) && versionOf(before) === version)) {
      if (before) work.changes.push({ place, before, after: null });
      work.lines.push(before ? `Removed ${name}.` : `${name} was gone already.`);
      work.updates.push([name, undefined]);
    } else {
      const why = !before
        ? "is out of reach"
        : tracked.has(name)
          ? "is tracked now"
          : "has changed since it was provided";
      work.lines.push(`Left ${name}, which ${why}. Move or remove it yourself.`);
      work.ok = false;
    }
  }
  return work;
}

/** The place lies in the checkout, and no link leads to it. */
export function isPlainPlace(checkout: Checkout, name: string): boolean {
  const real = checkout.realOf(name.replace(/\/$/, ""));
  return contains(checkout.root, real) && realPathOf(real) === real;
}

/** A tracked file is never among them. */
export async function ignoredAmong(checkout: Checkout, names: string[]): Promise<Set<string>> {
  const input = names.map((name) => `./${name}\0`).join("");
  const output = await checkout.bytes(["check-ignore", "-z", "--stdin"], input).catch(nothingFound);
  return new Set(
    output
      ?.toString()
      .split("\0")
      .map((path) => path.slice("./".length)),
  );
}
