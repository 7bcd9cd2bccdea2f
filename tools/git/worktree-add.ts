import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { messageOf } from "../../protocol/errors.ts";
import { contains, realPathOf } from "../folder.ts";
import { layoutOf } from "../sandbox/layout.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { quote } from "../system-shell.ts";
import { defineTool, type ToolContext, ToolError } from "../tool.ts";
import { GitCommand } from "./git-command.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, RepoField } from "./repository/checkout.ts";
import { type GitSite, readGit, siteOf } from "./repository/read-git.ts";
import { worktreesOf } from "./worktrees.ts";

export const gitWorktreeAdd = defineTool({
  name: "git_worktree_add",
  op: "git-worktree-add",
  description:
    "Make a worktree from HEAD on a new branch, beside the main checkout. " +
    "The result's first line is its root, and the second the working folder's counterpart in it.",
  level: "exec",
  input: z.strictObject({ repo: RepoField }),
  async prepare({ repo }, context: ToolContext<GitHost>) {
    const checkout = Checkout.at(context, repo);
    const head = await checkout.commit("HEAD");
    const [{ root: main } = checkout] = await worktreesOf(checkout);
    const branch = await unusedName(checkout, `${main}.worktrees`);
    const root = join(`${main}.worktrees`, branch);
    if (context.sandbox) await requireRoom(context.sandbox, checkout, dirname(root));
    const command = new GitCommand(checkout, [["worktree", "add", "--quiet", "-b", branch, root, head]], context);
    return {
      summary: `git worktree add ${root}`,
      command: command.text,
      sandboxed: context.sandbox !== undefined,
      async execute() {
        const output = await command.run();
        if (!output.ok) {
          const left = await discardWorktree(siteOf(context, checkout.root), root, branch);
          return { ...output, text: [output.text, ...left].join("\n") };
        }
        const counterpart = join(root, relative(checkout.root, checkout.base));
        const removal = [
          `hearth batch ${quote(`cwd:${root}`)} worktree:teardown`,
          `git worktree remove ${quote(root)}`,
          `git branch -d ${branch}`,
        ];
        const lines = [
          root,
          existsSync(counterpart) ? counterpart : root,
          `It is on the new branch ${branch}, from ${head.slice(0, 8)}. Uncommitted changes stayed behind.`,
          `To remove it: ${removal.join(" && ")}`,
        ];
        return { text: lines.join("\n"), outcome: branch, details: { branch } };
      },
    };
  },
});

/** A failure removes the folder and the branch of this name, so neither may be somebody's already. */
async function unusedName(checkout: Checkout, parent: string): Promise<string> {
  const name = `hearth-${randomBytes(3).toString("hex")}`;
  const isTaken = existsSync(join(parent, name)) || (await checkout.text("for-each-ref", `refs/heads/${name}`));
  return isTaken ? unusedName(checkout, parent) : name;
}

/** Takes back a worktree that nobody has worked in, also after a cancel. Returns a sentence if something stays. */
export async function discardWorktree({ cwd, env }: GitSite, root: string, branch: string): Promise<string[]> {
  try {
    if (existsSync(root)) await readGit({ cwd, env }, ["worktree", "remove", "--force", "--force", root]);
    await readGit({ cwd, env }, ["update-ref", "-d", `refs/heads/${branch}`]);
    return [];
  } catch (error) {
    return [`Remove ${root} and the branch ${branch} yourself, since Hearth could not: ${messageOf(error)}`];
  }
}

/** Git makes the branch first, and would leave it behind on finding that it cannot make the folder. */
async function requireRoom(sandbox: Sandbox, checkout: Checkout, parent: string): Promise<void> {
  const { writable } = layoutOf(sandbox);
  const isWritable = (path: string): boolean => writable.some((folder) => contains(folder, realPathOf(path)));
  const gitFolder = await checkout.text("rev-parse", "--path-format=absolute", "--git-common-dir");
  if (!isWritable(gitFolder))
    throw new ToolError(`The sandbox keeps ${gitFolder} read-only here. Start from the top of the main checkout.`);
  if (!isWritable(parent))
    throw new ToolError(
      `The sandbox does not let git write ${parent}. Make that folder, and add it to sandboxFolders.`,
    );
}
