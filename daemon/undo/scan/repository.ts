import { hash } from "node:crypto";
import { join, resolve } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { realPathOf } from "../../../tools/folder.ts";
import { INHERITED, readGit } from "../../../tools/git/repository/read-git.ts";
import { forEachInStretches } from "../../../tools/pace.ts";
import { decodeLossless } from "../../../tools/text/lossless-text.ts";

const LONGEST_WAIT_MS = 15_000;
const DECODED_AT_ONCE = 64 * 1024;

/**
 * Asks git only for names, settings and stored blobs. No question compares a file with the index, so no filter runs and
 * nothing is written.
 */
export class Repository {
  constructor(
    readonly root: string,
    private readonly env: Env,
  ) {}

  /** Stands for the variables that tell git where the user's settings are. */
  get user(): string {
    return JSON.stringify(
      Object.entries(this.env)
        .filter(([name]) => INHERITED.test(name) && !/^PATH$/i.test(name))
        .sort(),
    );
  }

  /** The files that are not ignored, each with the id of its blob if the index has one. */
  async files(): Promise<{ paths: string[]; blobs: (string | undefined)[] }> {
    const paths: string[] = [];
    const blobs: (string | undefined)[] = [];
    await this.list(["-t", "--stage"], (record) => {
      const isTracked = !record.startsWith("? ");
      const path = record.slice(isTracked ? record.indexOf("\t") + 1 : 2);
      // A file in conflict comes once for each side.
      if (path === paths.at(-1)) return;
      paths.push(path);
      blobs.push(isTracked ? record.split(" ", 3)[2] : undefined);
    });
    return { paths, blobs };
  }

  /** A folder that is ignored whole is one name, ending in a slash. */
  async ignored(): Promise<string[]> {
    const paths = new Set<string>();
    await this.list(["--ignored", "--directory"], (path) => paths.add(path));
    return [...paths];
  }

  /** The files outside the work tree that bear on the two lists, whether or not they exist. */
  async settings(): Promise<string[]> {
    const [own, config] = await Promise.all([
      this.git(["rev-parse", ...["index", "info/exclude", "config"].flatMap((name) => ["--git-path", name])]),
      this.git(["config", "-z", "--show-origin", "--list"]),
    ]);
    const { HOME: home = this.env.USERPROFILE ?? "", XDG_CONFIG_HOME: configs = join(home, ".config") } = this.env;
    const named = config.toString().matchAll(/(?:^|\0)(?:file:|core\.excludesfile\n)([^\0]+)/g);
    const paths = [
      ...own.toString().trimEnd().split("\n"),
      ...[...named].map(([, path = ""]) => (path.startsWith("~/") ? join(home, path.slice(2)) : path)),
      ...[join(home, ".gitconfig"), join(configs, "git", "config"), join(configs, "git", "ignore")],
    ];
    const unique = new Set(paths.map((path) => resolve(this.root, path)));
    return [...new Set([...unique].flatMap((path) => [path, realPathOf(path)]))];
  }

  /** Leaves out those that are missing or damaged. */
  async blobs(ids: string[]): Promise<Map<string, Buffer>> {
    const blobs = new Map<string, Buffer>();
    if (ids.length === 0) return blobs;
    const output = await this.git(["cat-file", "--batch"], `${ids.join("\n")}\n`);
    let start = 0;
    for (const id of ids) {
      const body = output.indexOf("\n", start) + 1;
      const size = output.toString("latin1", start, body - 1).split(" ")[2];
      const bytes = output.subarray(body, body + Number(size ?? 0));
      start = size === undefined ? body : body + bytes.length + 1;
      if (isBlob(bytes, id)) blobs.set(id, bytes);
    }
    return blobs;
  }

  private async list(args: string[], use: (record: string) => void): Promise<void> {
    const output = await this.git(["ls-files", "-z", "--others", "--exclude-standard", ...args]);
    await forEachInStretches(recordsIn(output), use);
  }

  private git(args: string[], input = ""): Promise<Buffer> {
    return readGit({ cwd: this.root, env: this.env, timeoutMs: LONGEST_WAIT_MS }, ["--work-tree=.", ...args], input);
  }
}

function* recordsIn(output: Buffer): Generator<string> {
  for (let start = 0; start < output.length; ) {
    const end = output.indexOf(0, start + DECODED_AT_ONCE) + 1 || output.length;
    yield* decodeLossless(output.subarray(start, end), "utf-8").split("\0").slice(0, -1);
    start = end;
  }
}

/** Whether git's blob holds exactly these bytes. It does not where line ends or a filter come between. */
export function isBlob(bytes: Buffer, id: string): boolean {
  return (
    hash(id.length === 40 ? "sha1" : "sha256", Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes])) === id
  );
}
