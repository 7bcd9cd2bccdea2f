import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { edit, openSession, peakMemory, runTool, utf16 } from "../calls.ts";

test("head and tail show a file's ends", async () => {
  const text = "one\r\n\r\nthré\r\nfour";
  const h = await startHearth({
    files: { plain: text, wide: utf16(`${text}\r\n`), empty: "", binary: "\0", long: "line\n".repeat(50_000) },
  });
  const show = async (tool, path, lines?) => (await runTool(h, tool, { path, lines })).text;
  for (const path of ["plain", "wide"]) {
    expect(await show("head", path, 1)).toBe("1\tone\n[Lines 1-1 of 4. More remains: continue with offset=2.]");
    expect(await show("tail", path, 2)).toBe("3\tthré\n4\tfour");
    expect(await show("tail", path)).toBe("1\tone\n2\t\n3\tthré\n4\tfour");
  }
  expect(await show("tail", "empty")).toBe("[The file is empty.]");
  expect(await show("tail", "binary")).toContain("binary file");
  expect(await show("tail", "gone")).toContain("does not exist");
  expect(await show("tail", ".")).toContain("is a folder");
  expect(await show("tail", "long", 20_000)).toMatch(/^\[Only the last .* offset=30001 [\s\S]*\n50000\tline$/);
});

test.runIf(process.platform === "linux")("head and tail of 200 MB take little memory", async () => {
  const h = await startHearth({ files: { log: "first\n" } });
  await runTool(h, "tail", { path: "log" });
  const before = await peakMemory(h);
  const block = Buffer.alloc(10_000_000, "123456789\n");
  for (let n = 0; n < 20; n++) appendFileSync(h.path("log"), block);
  appendFileSync(h.path("log"), "last\n");
  expect((await runTool(h, "head", { path: "log" })).text).toMatch(/^1\tfirst\n/);
  expect((await runTool(h, "tail", { path: "log", lines: 2 })).text).toMatch(/^\[The last 2 .*\]\n123456789\nlast$/);
  expect((await peakMemory(h)) - before).toBeLessThan(40);
});

test("tree and subtree name what they leave out, and keep to the deny list", async () => {
  const files = { "a.txt": "a\n", "src/big": "x".repeat(500), "src/b.ts": "b\n", "src/deep/c.ts": "c", "src/z": "\0" };
  const h = await startHearth({ files: { ...files, "src/id_rsa": "secret", "node_modules/x.js": "" } });
  expect((await runTool(h, "tree", { depth: 2 })).text).toBe("src/\n  deep/ (1 file)\n  b.ts\n  big\n  z\na.txt");
  expect((await runTool(h, "subtree", { path: "src", bytes: 100 })).text.split("\n\n")).toEqual([
    "==> src/b.ts <==\n1\tb",
    "==> src/deep/c.ts <==\n1\tc",
    "[No room for: src/big. Read those, or narrow path or glob.]",
    "[Binary or unreadable: src/z.]",
  ]);
  expect((await runTool(h, "subtree", { glob: "*.txt" })).text).toBe("==> a.txt <==\n1\ta");
});

test("a search that comes down to one small file shows it, as the batch has it, and it counts as seen", async () => {
  const h = await startHearth({ files: { "a.txt": "one\ntwo\n", "big.md": "word\n".repeat(1000) } });
  expect((await runTool(h, "glob", { pattern: "*.txt" })).text).toBe("a.txt\n\n==> a.txt <==\n1\tone\n2\ttwo");
  expect((await runTool(h, "glob", { pattern: "*.md" })).text).toBe("big.md");
  const grep = { tool: "grep", input: { pattern: "2", path: "a.txt" } };
  const tail = { tool: "tail", input: { path: "a.txt", lines: 1 } };
  const results = await h.run([edit("a.txt", "two", "2"), grep, tail, edit("a.txt", "2", "3")]);
  expect(results[1].text).toBe("a.txt:2:2\n\n==> a.txt <==\n1\tone\n2\t2");
  expect(results[2].text).toBe("2\t2");

  const session = await openSession(h, { autoApprove: true });
  await session.turn([{ tool: "read_file", input: { path: "a.txt" } }]);
  h.write({ "a.txt": "changed\n" });
  await session.turn([
    { tool: "glob", input: { pattern: "*.txt" } },
    { tool: "write_file", input: { path: "a.txt", content: "mine\n" } },
  ]);
  expect(h.read("a.txt")).toBe("mine\n");
});
