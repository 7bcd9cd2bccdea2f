import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { WorktreeName } from "../../protocol/content/worktree.ts";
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
    "Make a worktree on a new branch, by default from HEAD, beside the main checkout. " +
    "The result's first line is its root, and the second the working folder's counterpart in it.",
  level: "exec",
  input: z.strictObject({ repo: RepoField, branch: WorktreeName.optional(), from: z.string().min(1).optional() }),
  async prepare({ repo, branch: name, from = "HEAD" }, context: ToolContext<GitHost>) {
    const checkout = Checkout.at(context, repo);
    const head = await checkout.commit(from);
    const { branch, root } = await placeFor(checkout, { name });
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

/**
 * A branch and a folder that are nobody's yet, since a failure removes both. A `name` is taken as it is, and a `stem`
 * gets a number if need be.
 */
export async function placeFor(
  checkout: Checkout,
  { name, stem = `hearth-${randomBytes(3).toString("hex")}` }: { name?: string; stem?: string },
): Promise<{ branch: string; root: string }> {
  const [{ root: main } = checkout] = await worktreesOf(checkout);
  if (name && (await checkout.find("check-ref-format", `refs/heads/${name}`)) === undefined)
    throw new ToolError(`Git does not take ${name} for a branch's name.`);
  for (let number = 1; ; number++) {
    const branch = name ?? (number === 1 ? stem : `${stem}-${number}`);
    const root = join(`${main}.worktrees`, branch.replaceAll("/", "-"));
    const kin = name ? [] : [`refs/tags/${branch}`, `refs/remotes/*/${branch}`];
    const isTaken = existsSync(root) || (await checkout.text("for-each-ref", `refs/heads/${branch}`, ...kin));
    if (!isTaken) return { branch, root };
    if (name) throw new ToolError(`There is a branch or a worktree ${name} already. Choose another name.`);
  }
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
