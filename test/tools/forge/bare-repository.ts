// The git behind a mock forge, so that heads, diffs, conflicts and merges follow what is really pushed.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import type { MergeMethod } from "../../../tools/forge/api/forge.ts";

export interface ChangedFile {
  path: string;
  added: number;
  removed: number;
  /** From the first `@@` on, as the forges give it. */
  patch: string;
}

const env = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Forge",
  GIT_AUTHOR_EMAIL: "forge@example.com",
  GIT_COMMITTER_NAME: "Forge",
  GIT_COMMITTER_EMAIL: "forge@example.com",
};

/** It starts with one commit on `main`, which has a `README.md`. Merging needs git 2.38. */
export class BareRepository {
  /** To clone from and push to. */
  readonly folder = mkdtempSync(join(tmpdir(), "hearth-forge-"));

  constructor() {
    this.git(["init", "--bare", "--initial-branch=main"]);
    const readme = this.git(["hash-object", "-w", "--stdin"], "# App\n");
    const tree = this.git(["mktree"], `100644 blob ${readme}\tREADME.md\n`);
    this.git(["update-ref", "refs/heads/main", this.git(["commit-tree", tree, "-m", "Start"])]);
  }

  /** The trimmed output. It throws if git fails. */
  git(args: string[], input?: string): string {
    const { status, stdout, stderr } = this.#run(args, input);
    if (status !== 0) throw new Error(`git ${args.join(" ")}: ${stderr}${stdout}`);
    return stdout.trim();
  }

  /** The commit that a branch, a tag or a short id names. */
  commitOf(ref: string): string | undefined {
    return (
      this.#run(["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]).stdout.trim() || undefined
    );
  }

  headOf(branch: string): string | undefined {
    return this.commitOf(`refs/heads/${branch}`);
  }

  /** The names in a folder of a commit, or none if there is no such folder. */
  list(commit: string, folder = ""): string[] {
    return this.#run(["ls-tree", "-z", "--name-only", `${commit}:${folder}`])
      .stdout.split("\0")
      .filter(Boolean);
  }

  /** What `head` changed since it left `base`. */
  diff(base: string, head: string): ChangedFile[] {
    const diff = (...args: string[]): string => this.git(["diff", "--no-renames", `${base}...${head}`, ...args]);
    const rows = diff("--numstat", "-z").split("\0").filter(Boolean);
    return rows.map((row) => {
      const [added, removed, path = ""] = row.split("\t");
      const patch = /^@@.*/ms.exec(diff("--", path))?.[0];
      return { path, added: Number(added) || 0, removed: Number(removed) || 0, patch: patch ? `${patch}\n` : "" };
    });
  }

  conflicts(base: string, head: string): boolean {
    return this.#run(["merge-tree", "--write-tree", base, head]).status === 1;
  }

  /** Moves the branch `base`, and gives its new head. It throws on a conflict. `rebase` makes one commit, as `squash` does. */
  merge(base: string, head: string, method: MergeMethod = "merge"): string {
    const tree = this.git(["merge-tree", "--write-tree", base, head]);
    const parents = method === "merge" ? ["-p", base, "-p", head] : ["-p", base];
    const commit = this.git(["commit-tree", tree, ...parents, "-m", `Merge ${head}`]);
    this.git(["update-ref", `refs/heads/${base}`, commit]);
    return commit;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }

  #run(args: string[], input?: string): { status: number | null; stdout: string; stderr: string } {
    return spawnSync("git", args, { cwd: this.folder, env, input, encoding: "utf8" });
  }
}
