// Which repository a folder belongs to, read from the files of gitrepository-layout(5). No git is started.

import { statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { readWhole } from "../../../tools/changes/overlay.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { perMoment } from "./moment.ts";
import { findProjectFile, projectFolders } from "./project.ts";

const LONGEST_FILE = 2 ** 20;

export interface Checkout {
  /** The top of the working tree. Outside a repository, the folder itself. */
  root: string;
  /** Names the project in all its worktrees: the main checkout, or git's own folder if git knows of none. */
  project: string;
  /** The repository that git uses here. A `.git` file can name any, so this may restrict and must never allow. */
  claimed: string | undefined;
}

export const checkoutOf = perMoment((cwd): Checkout => {
  const root = projectFolders(cwd).at(-1) ?? cwd;
  const own = gitFolderOf(root);
  const shared = own && pathIn(own, "commondir");
  if (!own || !shared) return { root, project: root, claimed: own };
  // Only whoever can write the repository can make it point back at a worktree.
  const isListed = dirname(own) === join(shared, "worktrees") && listedRoot(own) === realOf(root);
  return { root, project: isListed ? mainCheckoutOf(shared) : root, claimed: shared };
});

/** Nothing on a detached head, or outside a repository. */
export function branchOf(cwd: string): string | undefined {
  const own = gitFolderOf(projectFolders(cwd).at(-1) ?? cwd);
  const branch = own && /^ref: refs\/heads\/(.+)/.exec(textOf(join(own, "HEAD")) ?? "")?.[1];
  // A repository that keeps its refs in tables has only this stand-in there.
  return branch === ".invalid" ? undefined : branch || undefined;
}

/** The project file whose settings hold in a folder. A worktree that has none takes the main checkout's. */
export function settingsFileOf(cwd: string): string | undefined {
  const own = findProjectFile(cwd);
  if (own) return own;
  const { root, project, claimed } = checkoutOf(cwd);
  return project === root || project === claimed ? undefined : findProjectFile(join(project, relative(root, cwd)));
}

/** A submodule's repository lies elsewhere, and names its checkout in `core.worktree`. */
function mainCheckoutOf(repository: string): string {
  const named = /^[ \t]*worktree[ \t]*=[ \t]*"?([^"\s](?:.*[^"\s])?)/m.exec(
    textOf(join(repository, "config")) ?? "",
  )?.[1];
  const candidates = [dirname(repository), named && realOf(resolve(repository, named))];
  return candidates.find((folder) => folder && gitFolderOf(folder) === repository) || repository;
}

function gitFolderOf(root: string): string | undefined {
  const path = join(root, ".git");
  const named = /^gitdir: (.+)/.exec(textOf(path) ?? "")?.[1];
  if (named) return realOf(resolve(root, named));
  return attempt(() => (statSync(path, { throwIfNoEntry: false })?.isDirectory() ? realPathOf(path) : undefined));
}

/** The last step is not followed, or a link to a worktree's `.git` file would pass for that worktree. */
function listedRoot(gitFolder: string): string | undefined {
  const named = textOf(join(gitFolder, "gitdir"));
  return named && realOf(dirname(resolve(gitFolder, named)));
}

function pathIn(folder: string, file: string): string | undefined {
  const named = textOf(join(folder, file));
  return named && realOf(resolve(folder, named));
}

function textOf(real: string): string | undefined {
  return attempt(() => {
    const stats = statSync(real, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LONGEST_FILE) return undefined;
    return readWhole({ real, shown: real })?.toString().trimEnd();
  });
}

function realOf(path: string): string | undefined {
  return attempt(() => realPathOf(path));
}

/** What cannot be read links a folder to nothing, for git as well. */
function attempt(read: () => string | undefined): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
