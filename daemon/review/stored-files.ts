import { randomUUID } from "node:crypto";
import type { Site } from "../worktrees/site.ts";

const FILES_AT_ONCE = 125;
const LARGEST_BATCHED = 128 * 1024;
/** Git reads a batch by lines, and skips the blanks before a name. */
const UNFIT_FOR_BATCH = /^\s|[\r\n]/;

/** Files of one commit, with their line ends as a checkout would write them. Asking for one reads its neighbours too. */
export class StoredFiles {
  private readonly names: string[];
  private readonly batches = new Map<number, Promise<Map<string, Buffer>>>();

  /** `names` are the files that may be asked for, in that order. */
  constructor(
    private readonly checkout: Site["checkout"],
    private readonly commit: string,
    names: string[],
  ) {
    this.names = names.filter((name) => !UNFIT_FOR_BATCH.test(name));
  }

  async read(name: string): Promise<Buffer> {
    const index = this.names.indexOf(name);
    const bytes = index < 0 ? undefined : (await this.batchFrom(index - (index % FILES_AT_ONCE))).get(name);
    return bytes ?? this.checkout.bytes(["cat-file", "--filters", `${this.commit}:${name}`]);
  }

  private batchFrom(start: number): Promise<Map<string, Buffer>> {
    // After a failure each file is read alone, so that only the one at fault fails.
    const batch =
      this.batches.get(start) ?? this.readAll(this.names.slice(start, start + FILES_AT_ONCE)).catch(() => new Map());
    this.batches.set(start, batch);
    return batch;
  }

  private async readAll(names: string[]): Promise<Map<string, Buffer>> {
    const { checkout, commit } = this;
    const files = new Map<string, Buffer>();
    if (names.length < 3) return files;
    const listing = await checkout.bytes(
      ["cat-file", "--batch-check"],
      names.map((name) => `${commit}:${name}\n`).join(""),
    );
    const lines = listing.toString().split("\n");
    const small = names.flatMap((name, index) => {
      const [, id, size] = /^(\w+) blob (\d+)$/.exec(lines[index] ?? "") ?? [];
      return Number(size) <= LARGEST_BATCHED ? { id, name } : [];
    });
    // The size that git reports is from before the filters, so a marker parts the files.
    const marker = randomUUID();
    const output = await checkout.bytes(
      ["cat-file", `--batch=${marker}`, "--filters"],
      small.map(({ id, name }) => `${id} ${name}\n`).join(""),
    );
    const parts = output.toString("latin1").split(`${marker}\n`).slice(1);
    if (parts.length === small.length)
      for (const [index, { name }] of small.entries())
        files.set(name, Buffer.from(parts[index] ?? "", "latin1").subarray(0, -1));
    return files;
  }
}
