import { createHash } from "node:crypto";
import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { type Place, realPathOf } from "../folder.ts";
import { PLAIN_DIFF, readGit, siteOf } from "../git/repository/read-git.ts";
import type { CommandHost } from "../programs/host.ts";
import { ToolError } from "../tool.ts";

// Comparing the index with HEAD reads no working file, so no filter runs.
const LIST_STAGED = [
  "diff",
  ...PLAIN_DIFF,
  ..."--cached --raw -z --no-abbrev --relative --no-renames --diff-filter=AMT".split(" "),
];
const REGULAR_FILE = /(?<=^|\0):\d+ 100\d+ \w+ (\w+) \w\0([^\0]+)/g;

export interface StagedFile {
  place: Place;
  /** Git's name for the staged content. */
  blob: string;
}

/** The regular files under the working folder that the next commit adds or changes, but for the denied ones. */
export async function stagedFiles(host: CommandHost): Promise<StagedFile[]> {
  // In a hook, these say which index is being committed.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE } = host.env;
  const site = { ...siteOf(host, host.folder.root), variables: { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE } };
  const git = (args: string[]): Promise<string> =>
    readGit(site, args).then(String, (error) => {
      throw new ToolError(`Git could not list the staged files: ${messageOf(error)}`);
    });
  // Outside a repository, `git diff` would answer with its usage.
  await git(["rev-parse", "--git-dir"]);
  return [...(await git(LIST_STAGED)).matchAll(REGULAR_FILE)].flatMap(([, blob = "", path = ""]) => {
    const real = realPathOf(join(host.folder.root, path));
    return host.folder.admits(real) ? [{ place: host.folder.placeOf(real), blob }] : [];
  });
}

/** Whether these bytes are what is staged, allowing for git's conversion of line ends. */
export function isAsStaged(bytes: Buffer, { blob }: StagedFile): boolean {
  const nameOf = (content: Buffer): string =>
    createHash(blob.length === 40 ? "sha1" : "sha256")
      .update(`blob ${content.length}\0`)
      .update(content)
      .digest("hex");
  return (
    nameOf(bytes) === blob || nameOf(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1")) === blob
  );
}
