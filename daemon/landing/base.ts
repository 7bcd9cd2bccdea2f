// The base branch and the user's checkout of it. Nothing that the user has not committed is ever touched.
import { existsSync, lstatSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Checkout } from "../../tools/git/repository/checkout.ts";
import { operationIn, workingState } from "../../tools/git/repository/working-state.ts";
import { worktreesOf } from "../../tools/git/worktrees.ts";
import { Obstacle, requireGit } from "../worktrees/commit-work.ts";
import { Site } from "../worktrees/site.ts";
import { type Difference, differences, listed } from "../worktrees/work.ts";

/** The user's config may ask for a stash or a squash, and by default git overwrites ignored files. */
const FAST_FORWARD = ["merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash"];

export interface Move {
  from: string;
  to: string;
}

export class Base {
  readonly ref: string;

  /** `site` is any checkout of the repository. */
  constructor(
    private readonly site: Site,
    readonly name: string,
  ) {
    this.ref = `refs/heads/${name}`;
  }

  tip(): Promise<string> {
    return this.site.checkout.commit(this.ref);
  }

  async has(commit: string): Promise<boolean> {
    return (await this.site.checkout.find("merge-base", "--is-ancestor", commit, this.ref)) !== undefined;
  }

  /** Throws if the move would touch what the user has not committed. Returns the checkout of the base, if any. */
  async requireRoom({ from, to }: Move): Promise<Site | undefined> {
    const holder = await this.holder();
    if (!holder) return undefined;
    const { checkout, root } = holder;
    const operation = await operationIn(checkout);
    if (operation) throw new Obstacle("blocked", `A ${operation} is under way in ${root}. Finish it, then land again.`);
    const changes = await differences(checkout, [from, to]);
    const { entries } = await workingState(checkout);
    const edited = new Set(entries.flatMap(({ kind, name, from }) => (kind === "untracked" ? [] : [name, from])));
    const deleted = new Set(changes.flatMap(({ name, change }) => (change === "deleted" ? name : [])));
    const files = changes.flatMap((each) =>
      edited.has(each.name) ? each.name : (occupant(root, each, deleted) ?? []),
    );
    if (files.length === 0) return holder;
    const reason = `Your uncommitted files in ${root} are in the way: ${listed(files)}. Commit or move them, then land again.`;
    throw new Obstacle("blocked", reason, { files });
  }

  /** Only ever forwards, and only from `from`. Returns false if the base is no longer there. */
  async move(move: Move): Promise<boolean> {
    const { from, to } = move;
    const holder = await this.requireRoom(move);
    if ((await this.tip()) !== from) return false;
    const { remarks } = await (holder?.git([...FAST_FORWARD, to]) ??
      this.site.git(["update-ref", "-m", "hearth land", this.ref, to, from]));
    if (await this.has(to)) return true;
    if ((await this.tip()) !== from) return false;
    throw new Obstacle("blocked", `Git did not move ${this.name}.`, { output: remarks });
  }

  /**
   * Git writes the files before it moves the branch, so a crash can leave some that would look like the user's.
   * Staging those that are already as they should be lets the move be made again.
   */
  async finishMove(move: Move): Promise<boolean> {
    const holder = await this.holder();
    if (!holder || (await this.tip()) !== move.from) return this.move(move);
    const { checkout, root } = holder;
    const changes = await differences(checkout, [move.from, move.to]);
    const unlike = new Set((await differences(checkout, [move.to])).map(({ name }) => name));
    const isWritten = async ({ name, change }: Difference): Promise<boolean> => {
      if (change !== "added") return !unlike.has(name);
      const stats = lstatSync(join(root, name), { throwIfNoEntry: false });
      if (!stats?.isFile()) return false;
      return (await readFile(join(root, name))).equals(
        await checkout.bytes(["cat-file", "--filters", `${move.to}:${name}`]),
      );
    };
    const written: string[] = [];
    for (const each of changes) if (await isWritten(each)) written.push(each.name);
    if (written.length === 0) return this.move(move);
    const failure = `A crash left ${root} half updated, and git could not finish that.`;
    await requireGit(holder, ["update-index", "--add", "--remove", "-z", "--stdin"], failure, written.join("\0"));
    await requireGit(holder, [...FAST_FORWARD, move.to], failure);
    return this.has(move.to);
  }

  /** The checkout that is on the base. One that is rebasing it shows as detached. */
  private async holder(): Promise<Site | undefined> {
    const { services, actor, checkout, host } = this.site;
    for (const { root, branch, isBare } of await worktreesOf(checkout)) {
      if (isBare || !existsSync(root)) continue;
      if (branch === this.name) return new Site(services, root, actor);
      if (branch) continue;
      const own = await new Checkout(host, root).gitFolder();
      const named = ["rebase-merge", "rebase-apply"].map((each) =>
        readFile(join(own, each, "head-name"), "utf8").catch(() => ""),
      );
      if ((await Promise.all(named)).some((ref) => ref.trim() === this.ref)) return new Site(services, root, actor);
    }
  }
}

/** The file, perhaps an ignored one, that lies where a new file or one of its folders must go. */
function occupant(root: string, { name, change }: Difference, deleted: Set<string>): string | undefined {
  if (change !== "added") return undefined;
  const parts = name.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    const path = parts.slice(0, depth).join("/");
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats || deleted.has(path)) return undefined;
    if (!stats.isDirectory()) return path;
  }
  // Git itself tells whether a folder in a new file's place holds more than the files that go.
  return undefined;
}
