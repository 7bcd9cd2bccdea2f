import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { peakMemory, runTool, utf16 } from "../calls.ts";

test("read_file numbers lines, pages, and says when more remains", async () => {
  const h = await startHearth({ files: { "a.txt": "one\n\nthree\nfour\n", "empty.txt": "", "open.txt": "a\nb" } });
  const read = (path, more = {}) => runTool(h, "read_file", { path, ...more });

  expect((await read("a.txt")).text).toBe("1\tone\n2\t\n3\tthree\n4\tfour");
  expect((await read("a.txt", { offset: 2, limit: 2 })).text).toBe(
    "2\t\n3\tthree\n[Lines 2-3 of 4. More remains: continue with offset=4.]",
  );
  expect((await read("a.txt", { offset: 3, limit: 2 })).text).toBe("3\tthree\n4\tfour");
  expect((await read("open.txt")).text).toBe("1\ta\n2\tb");
  expect(await read("empty.txt")).toMatchObject({ ok: true, text: "[The file is empty.]" });
  expect(await read("a.txt", { offset: 5 })).toMatchObject({ ok: false, text: expect.stringContaining("has 4 lines") });
});

test("following the footers of a long file yields every line once", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `${"é".repeat(30)} ${index}`);
  const h = await startHearth({ files: { "long.txt": lines.join("\n") } });
  const seen = [];
  for (let offset = 1; offset; ) {
    const { text } = await runTool(h, "read_file", { path: "long.txt", offset });
    expect(text.length).toBeLessThanOrEqual(40_000);
    seen.push(...[...text.matchAll(/^\d+\t(.*)$/gm)].map((match) => match[1]));
    offset = Number(/offset=(\d+)/.exec(text)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test("CRLF, a byte-order mark and UTF-16 read like a clean file, and ~ expands", async () => {
  const text = "café\r\n😀\r\n";
  const files = { crlf: text, bom: `\ufeff${text}`, le: utf16(text), be: utf16(text).swap16() };
  const h = await startHearth({ files });
  h.write({ [join(h.userHome, "note")]: text });
  for (const path of Object.keys(files)) {
    expect((await runTool(h, "read_file", { path })).text, path).toBe("1\tcafé\n2\t😀");
  }
  h.writeConfig({ extraFolders: ["~"] });
  expect((await runTool(h, "read_file", { path: "~/note" })).text).toBe("1\tcafé\n2\t😀");
});

test("a binary is named; a missing file, a folder and a pipe are refused", async () => {
  const h = await startHearth({ files: { "app.bin": Buffer.of(127, 69, 76, 70, 0, 1), "src/a": "" } });
  execFileSync("mkfifo", [h.path("pipe")]);
  expect((await runTool(h, "read_file", { path: "app.bin" })).text).toContain("app.bin is a binary file of 6 bytes");
  for (const [path, cause] of Object.entries({ nope: "does not exist", src: "is a folder", pipe: "pipe or socket" })) {
    expect(await runTool(h, "read_file", { path })).toMatchObject({ ok: false, text: expect.stringContaining(cause) });
  }
});

test("a 5 MB line is cut on a code point, and says so", async () => {
  const h = await startHearth({ files: { "min.js": `x${"😀".repeat(1_250_000)}\nnext\n` } });
  const { text } = await runTool(h, "read_file", { path: "min.js" });
  expect(text).toContain(`1\tx${"😀".repeat(999)}… [2498002 more characters]\n2\tnext\n[Long lines are cut.`);

  const alone = await runTool(h, "read_file", { path: "min.js", limit: 1 });
  expect(alone.text.length).toBeGreaterThan(39_000);
  expect(alone.text.length).toBeLessThanOrEqual(40_000);
  expect(alone.text.isWellFormed()).toBe(true);
});

test.runIf(process.platform === "linux")("five lines from deep in a 200 MB file take little memory", async () => {
  const h = await startHearth({ files: { small: "a" } });
  const block = Buffer.from(`${"x".repeat(99)}\n`.repeat(100_000));
  for (let count = 0; count < 20; count++) appendFileSync(h.path("big.log"), block);
  appendFileSync(h.path("big.log"), "a\nb\nc\nd\ne\nf\n");
  await runTool(h, "read_file", { path: "small" });
  const before = await peakMemory(h);

  expect((await runTool(h, "read_file", { path: "big.log", offset: 2_000_001, limit: 5 })).text).toBe(
    "2000001\ta\n2000002\tb\n2000003\tc\n2000004\td\n2000005\te\n" +
      "[Lines 2000001-2000005. More remains: continue with offset=2000006.]",
  );
  expect((await peakMemory(h)) - before).toBeLessThan(80);
});

test("list_dir puts folders first, shows links, and counts what it cuts", async () => {
  const many = Object.fromEntries(Array.from({ length: 1003 }, (_, index) => [`many/${index}`, ""]));
  const h = await startHearth({ files: { "a.txt": "", ".env": "", ...many } });
  mkdirSync(h.path("void"));
  symlinkSync("a.txt", h.path("link"));

  expect((await runTool(h, "list_dir")).text).toBe("many/\nvoid/\n.env\na.txt\nlink -> a.txt");
  expect((await runTool(h, "list_dir", { path: "void" })).text).toBe("[The folder is empty.]");
  expect((await runTool(h, "list_dir", { path: "many" })).text).toContain("[3 more not shown.");
  expect(await runTool(h, "list_dir", { path: "a.txt" })).toMatchObject({ ok: false });
});
