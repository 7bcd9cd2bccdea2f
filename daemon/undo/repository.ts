import { hash } from "node:crypto";
import type { Env } from "../../protocol/environment.ts";
import { readGit } from "../../tools/git/repository/read-git.ts";
import { decodeLossless } from "../../tools/text/lossless-text.ts";

const LONGEST_WAIT_MS = 5000;

/**
 * Asks git only for names and stored blobs. Neither question compares a file with the index, so no filter runs and
 * nothing is written.
 */
export class Repository {
  constructor(
    readonly root: string,
    private readonly env: Env,
  ) {}

  /** The files that are not ignored, each with the id of its blob if the index has one. */
  async files(): Promise<Map<string, string | undefined>> {
    const files = new Map<string, string | undefined>();
    for (const record of await this.list("-t", "--stage")) {
      if (record.startsWith("? ")) files.set(record.slice(2), undefined);
      else files.set(record.slice(record.indexOf("\t") + 1), record.split(" ", 3)[2]);
    }
    return files;
  }

  /** A folder that is ignored whole is one name, ending in a slash. */
  ignored(): Promise<string[]> {
    return this.list("--ignored", "--directory");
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

  private async list(...args: string[]): Promise<string[]> {
    const output = await this.git(["ls-files", "-z", "--others", "--exclude-standard", ...args]);
    return decodeLossless(output, "utf-8").split("\0").slice(0, -1);
  }

  private git(args: string[], input = ""): Promise<Buffer> {
    return readGit({ cwd: this.root, env: this.env, timeoutMs: LONGEST_WAIT_MS }, ["--work-tree=.", ...args], input);
  }
}

/** Whether git's blob holds exactly these bytes. It does not where line ends or a filter come between. */
export function isBlob(bytes: Buffer, id: string): boolean {
  return (
    hash(id.length === 40 ? "sha1" : "sha256", Buffer.concat([Buffer.from(`blob ${bytes.length}\0`), bytes])) === id
  );
}
