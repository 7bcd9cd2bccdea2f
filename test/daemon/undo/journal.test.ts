import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { edit } from "../../tools/calls.ts";

const noise = (seed, outputLength) => createHash("shake256", { outputLength }).update(`${seed}`).digest();
const lines = (seed, size) =>
  noise(seed, size * 0.75)
    .toString("base64")
    .replace(/.{60}/g, "$&\n");

/** The size that the journal goes by, which must be that of what it holds. */
function journalBytes(h): number {
  const database = new Sqlite(join(h.home, "hearth.db"), { readonly: true });
  const sql = `SELECT (SELECT bytes FROM journal_size) AS counted, (SELECT total(length(deflated)) FROM piece_bytes)
    + (SELECT total(length(bytes)) + total(length(pieces)) FROM contents) AS held`;
  const { counted, held } = database.prepare(sql).get();
  database.close();
  expect(counted).toBe(held);
  return counted;
}

test("any versions of a file come back from the pieces that they share", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  await h.spawn("git", ["init", "-q"]).finished;
  const size = fc.oneof(fc.nat(60_000), fc.constantFrom(0, 1, 2048, 8192, 8193, 16_384, 16_385));
  const stretch = fc.oneof(
    fc.tuple(fc.nat(3), size).map(([seed, length]) => noise(seed, length)),
    fc.tuple(fc.constantFrom("\0", "é\r\n", "same line\n"), size).map(([fill, length]) => Buffer.alloc(length, fill)),
  );
  const splices = fc.array(fc.tuple(fc.nat(100_000), size, stretch), { minLength: 1, maxLength: 3 });
  const property = async (start, changes) => {
    const versions = [Buffer.concat(start)];
    h.write({ f: versions[0] });
    for (const [at, removed, added] of changes) {
      const last = versions.at(-1);
      const next = Buffer.concat([last.subarray(0, at), added, last.subarray(at + removed)]);
      if (next.equals(last)) continue;
      versions.push(next);
      h.write({ "../next": next });
      await h.run([{ tool: "bash", input: { command: "cat ../next > f" } }]);
    }
    for (const version of versions.slice(0, -1).reverse()) {
      await hearth.call("tools/undo", { cwd: h.project });
      expect(readFileSync(h.path("f")).equals(version)).toBe(true);
    }
  };
  const seed = Number(process.env.HEARTH_TEST_SEED ?? 5);
  await fc.assert(fc.asyncProperty(fc.array(stretch, { maxLength: 4 }), splices, property), { seed, numRuns: 12 });
  expect(journalBytes(h)).toBeGreaterThan(0);
});

test("a small edit of a large file stores little, and eviction keeps the pieces that later changes share", async () => {
  const large = `${lines(1, 500_000)}\nmark 0\n${lines(2, 500_000)}`;
  const h = await startHearth({ files: { large }, config: { journalMegabytes: 1.2 } });
  const hearth = await h.connect();
  const write = (path, content) => h.run([{ tool: "write_file", input: { path, content } }]);
  await h.run([edit("large", "mark 0", "mark 1")]);
  await write("old", lines(3, 400_000));
  const before = journalBytes(h);
  await h.run([edit("large", "mark 1", "mark 1, and longer")]);
  expect(journalBytes(h) - before).toSatisfy((added) => added > 0 && added < 20_000);

  await write("new", lines(4, 400_000));
  expect(journalBytes(h)).toBeLessThan(1.2 * 2 ** 20);
  const undo = () => hearth.call("tools/undo", { cwd: h.project });
  expect([(await undo()).files, (await undo()).files]).toEqual([["new"], ["large"]]);
  expect(h.read("large") === large.replace("mark 0", "mark 1")).toBe(true);
  await expect(undo()).rejects.toThrow("no longer holds");
});
