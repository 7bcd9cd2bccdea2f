import { statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../../daemon/store/store.ts";
import { versionOf } from "../../../tools/seen-files.ts";
import { settledStampOf } from "../../../tools/stamp.ts";
import { EXTRACTOR_VERSION } from "../../../tools/syntax/outline.ts";
import { ROOT, startHearth, until } from "../../support/index.ts";
import { edit, runTool, utf16 } from "../calls.ts";
import { SAMPLES } from "./map-samples.ts";

test("map outlines each language, however the file was saved", async () => {
  const h = await startHearth();
  for (const [path, [source, rows]] of Object.entries(SAMPLES)) {
    for (const content of [source, `\ufeff${source.replaceAll("\n", "\r\n")}`, utf16(source)]) {
      h.write({ [path]: content });
      expect.soft((await runTool(h, "map", { path })).text).toBe(`${path}\n${rows.replace(/^/gm, "  ")}`);
    }
  }
});

test("map says what it skipped or cut, and how to get the rest", async () => {
  const functions = Array.from({ length: 200 }, (_, n) => `def f${n}(): pass\n`).join("");
  const many = Array.from({ length: 30 }, (_, n) => [`many/m${n + 10}.py`, functions]);
  const h = await startHearth({
    files: {
      "src/broken.js": "function fine() {}\nclass {{{",
      "src/huge.js": "f();\n".repeat(300_000),
      "src/min.js": "f();".repeat(5000),
      "src/notes.txt": "text",
      ...Object.fromEntries(many),
    },
  });
  expect((await runTool(h, "map", { path: "src" })).text.split("\n")).toEqual([
    "src/broken.js [Parts did not parse, so symbols may be missing.]",
    "  fine() 1",
    "src/huge.js [skipped: over 1 MiB]",
    "src/min.js [skipped: minified]",
  ]);
  expect(await runTool(h, "map", { path: "src/notes.txt" })).toMatchObject({
    ok: false,
    text: expect.stringContaining("not in a language"),
  });
  expect((await runTool(h, "map", { path: "gone.ts" })).text).toContain("does not exist");
  expect((await runTool(h, "map", { path: "src", offset: 3 })).text).toContain("past the end");

  const hearth = await h.connect();
  async function allPages(path, offset = 0) {
    const calls = [{ tool: "map", input: { path, offset } }];
    const [{ text }] = (await hearth.call("tools/run", { cwd: h.project, calls, budget: 2000 })).results;
    expect(text.length).toBeLessThanOrEqual(2000);
    const next = /offset=(\d+)/.exec(text);
    return next ? `${text}\n${await allPages(path, Number(next[1]))}` : text;
  }
  expect((await allPages("many")).match(/^many\/m\d+\.py(?=: f0, f1)/gm)).toEqual(many.map(([path]) => path));
  expect((await allPages("many/m10.py")).match(/f\d+/g)).toEqual(functions.match(/f\d+/g));
});

test("the index is never stale, outlives the daemon and can be pruned", async () => {
  const h = await startHearth({ files: { "a.py": "def a0(): pass\n" } });
  const map = async () => (await runTool(h, "map")).text;
  const { atime, mtime } = statSync(h.path("a.py"));
  for (let n = 0; n < 5; n++) {
    h.write({ "a.py": `def a${n}(): pass\n` });
    utimesSync(h.path("a.py"), atime, mtime);
    expect(await map()).toBe(`a.py\n  a${n}() 1`);
  }
  const staged = await h.run([
    edit("a.py", "a4", "b"),
    { tool: "map", input: { path: "a.py" } },
    edit("a.py", "b", "c"),
  ]);
  expect(staged[1].text).toBe("a.py\n  b() 1");
  h.write({ "a.py": "def a0(): pass\n" });
  await h.cli(["daemon", "stop"]);

  // An outline that parsing could not give shows that the next daemon answers from the index.
  const store = openStore(join(h.home, "hearth.db"), join(ROOT, "migrations"));
  onTestFinished(() => store.close());
  const key = `${EXTRACTOR_VERSION} python ${versionOf(Buffer.from(h.read("a.py")))}`;
  expect(store.symbols.get(key)).toMatchObject({ symbols: [{ name: "a0", nameAt: [1, 4] }] });
  store.symbols.set(key, { skipped: "from the index" });
  expect((await h.cli(["batch", "map"])).stdout).toContain("a.py [skipped: from the index]");

  expect(store.symbols.prune().files).toBe(0);
  expect(store.symbols.prune({ mostBytes: 200 }).files).toBe(5);
  expect(store.symbols.get(key)).toBeDefined();
  expect(store.symbols.prune({ days: -1 }).files).toBe(1);
});

test("a file has a stamp only once it has settled, and an edit that restores its size and time changes it", async () => {
  const h = await startHearth({ files: { a: "1" } });
  const path = h.path("a");
  utimesSync(path, 1000, 1000);
  expect(settledStampOf(path)).toBeUndefined();

  const later = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  const settled = settledStampOf(path);
  const { ctimeMs } = statSync(path);
  expect(settled).toBeDefined();
  expect(settledStampOf(path)).toBe(settled);
  await until(() => {
    h.write({ a: "2" });
    utimesSync(path, 1000, 1000);
    return statSync(path).ctimeMs !== ctimeMs;
  });
  expect(settledStampOf(path)).not.toBe(settled);
});
