import { chmodSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { startHearth } from "../../support/index.ts";
import { edit, openSession, runTool, utf16 } from "../calls.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const read = (path) => ({ tool: "read_file", input: { path } });
const write = (path, content) => ({ tool: "write_file", input: { path, content } });

test("an edit keeps line ends, marks, encodings and foreign bytes", async () => {
  const h = await startHearth();
  const cases = [
    ["one\r\ntwo\r\nthree\n", "one\ntwo", "1\n2", "1\r\n2\r\nthree\n"],
    ["one\r\ntwo\r\nthree\n", "two\nthree\n", "2\n3\n", "one\r\n2\r\n3\n"],
    ["one\r\ntwo", "two", "2\n3", "one\r\n2\r\n3"],
    ["one\r\ntwo\r\n", "\ntwo", "", "one\r\n"],
    ["one\ntwo\n", "one\r\ntwo", "1\n2", "1\n2\n"],
    ["\ufeffsize=1\n", "size=1", "size=2", "\ufeffsize=2\n"],
    ["é = a\n", "é = a", "è = $& $1 \\n", "è = $& $1 \\n\n"],
    [latin1(`a${"\n".repeat(8)}café\n`), "a\n\n", "b\n\n", latin1(`b${"\n".repeat(8)}café\n`)],
    [utf16("a=é\r\nb=1\r\n"), "é\nb", "😀\nc", utf16("a=😀\r\nc=1\r\n")],
    [utf16("a=é\n").swap16(), "é", "ü", utf16("a=ü\n").swap16()],
  ];
  for (const [before, old, replacement, after] of cases) {
    h.write({ file: before });
    expect(await h.run([edit("file", old, replacement)])).toMatchObject([{ ok: true }]);
    expect(readFileSync(h.path("file"))).toEqual(Buffer.from(after));
  }
});

test("an empty, unchanged, missing or ambiguous match is refused, and the file is left alone", async () => {
  const content = "x = 1\ny = 2\nx = 1\naaa\n";
  const h = await startHearth({ files: { file: content } });
  const refusals = [
    [edit("file", "", "z"), "is empty"],
    [edit("file", "y", "y"), "are the same"],
    [edit("file", "nothing like it", "z"), "was not found"],
    [edit("file", "x = 1", "z"), "2 times in file (lines 1, 3)"],
    [edit("file", "aa", "z"), "overlapping"],
    [edit("absent", "a", "z"), "does not exist"],
  ];
  for (const [call, cause] of refusals) {
    expect(await h.run([call])).toMatchObject([{ ok: false, text: expect.stringContaining(cause) }]);
  }
  expect(h.read("file")).toBe(content);

  const [all] = await h.run([edit("file", "x = 1", "z", { replace_all: true })]);
  expect(all.text).toContain("2 replacements");
  expect(h.read("file")).toBe("z\ny = 2\nz\naaa\n");
});

test("spaces for tabs: the error shows the real text, and nothing changes", async () => {
  const content = "// top\nfunction f() {\n\tif (a) {\n\t\treturn 1;\n\t}\n}\n";
  const h = await startHearth({ files: { "f.js": content } });
  const [result] = await h.run([edit("f.js", "    if (a) {\n        return 1;", "    if (b) {\n        return 2;")]);
  expect(result.ok).toBe(false);
  expect(result.text).toContain("line 3:\n\tif (a) {\n\t\treturn 1;\n[The file has tabs here.]");
  expect(h.read("f.js")).toBe(content);
});

test("modes and links survive, and permission is judged on a link's target", async () => {
  const h = await startHearth({ files: { script: "a", secret: "a", target: "a", "../outside": "a" } });
  chmodSync(h.path("script"), 0o755);
  chmodSync(h.path("secret"), 0o600);
  symlinkSync("target", h.path("link"));
  symlinkSync(join(h.scratch, "outside"), h.path("escape"));

  const session = await openSession(h, { autoApprove: true });
  const { questions } = await session.turn(["script", "secret", "link", "escape"].map((path) => edit(path, "a", "b")));

  expect(["script", "secret", "target", "../outside"].map((path) => h.read(path))).toEqual(["b", "b", "b", "a"]);
  expect(statSync(h.path("script")).mode & 0o777).toBe(0o755);
  expect(statSync(h.path("secret")).mode & 0o777).toBe(0o600);
  expect(lstatSync(h.path("link")).isSymbolicLink()).toBe(true);
  expect(questions).toMatchObject([{ summary: `edit ${join(h.scratch, "outside")}` }]);
});

test("after a formatter's change an edit applies with a notice, and a whole-file write waits for a read", async () => {
  const original = Array.from({ length: 60 }, (_, index) => `line ${index + 1};\n`).join("");
  const formatted = original.replace("line 50;", "LINE 50;");
  const h = await startHearth({ files: { file: original } });
  const session = await openSession(h, { autoApprove: true });
  await session.turn([read("file")]);
  h.write({ file: formatted });

  const edited = await session.turn([edit("file", "line 2;", "second;")]);
  expect(edited.results).toMatchObject([{ ok: true, text: expect.stringMatching(/changed/) }]);
  const stale = await session.turn([write("file", "new\n")]);
  expect(stale.results).toMatchObject([{ ok: false, text: expect.stringContaining("read it again") }]);
  expect(h.read("file")).toBe(formatted.replace("line 2;", "second;"));

  await session.turn([read("file"), write("file", "new\n"), write("file", "newer\n")]);
  expect(h.read("file")).toBe("newer\n");
});

test("a file that was removed after a read can be written once it has been seen to be gone", async () => {
  const h = await startHearth({ files: { file: "a" } });
  const session = await openSession(h, { autoApprove: true });
  await session.turn([read("file")]);
  rmSync(h.path("file"));
  expect((await session.turn([write("file", "b")])).results[0].text).toContain("was removed");
  await session.turn([read("file")]);
  await session.turn([write("file", "b")]);
  expect(h.read("file")).toBe("b");
});

test("two edits of one file both land: in one reply, one batch or two sessions", async () => {
  const h = await startHearth({ files: { file: "a b c" } });
  const [first, second] = [await openSession(h, { autoApprove: true }), await openSession(h, { autoApprove: true })];
  await first.turn([edit("file", "a", "x"), edit("file", "x b", "x y")]);
  expect(h.read("file")).toBe("x y c");

  const results = await h.run([edit("file", "x", "1"), edit("file", "1 y", "1 2"), read("file")]);
  expect(results[2].text).toBe("1\t1 2 c");

  const edits = [edit("file", "1", "one"), edit("file", "c", "three")];
  h.model.respond((request) => (request.lastResults.length > 0 ? "Done." : { calls: [edits.shift()] }));
  await Promise.all([first, second].map(async (session) => session.finish(await session.start())));
  expect(h.read("file")).toBe("one 2 three");
});

test("write_file makes parents, and keeps the form of a file that it replaces", async () => {
  const h = await startHearth({ files: { crlf: "a\r\nb\r\n", bom: "\ufeffa\n", wide: utf16("a\r\n") } });
  const expected = { "new/deep/file": "é\n2\n", crlf: "é\r\n2\r\n", bom: "\ufeffé\n2\n", wide: utf16("é\r\n2\r\n") };
  for (const [path, bytes] of Object.entries(expected)) {
    expect(await runTool(h, "write_file", { path, content: "é\n2\n" })).toMatchObject({ ok: true, outcome: "2 lines" });
    expect(readFileSync(h.path(path))).toEqual(Buffer.from(bytes));
  }
  expect(await runTool(h, "write_file", { path: "new", content: "" })).toMatchObject({ ok: false });
  expect(await runTool(h, "write_file", { path: "folder/", content: "" })).toMatchObject({ ok: false });
});

test("whatever the bytes around it, an edit changes nothing outside its span", async () => {
  const h = await startHearth();
  const forms = [
    { mark: [0x23], encode: (text) => Buffer.from(text), unit: 1 },
    { mark: [0xef, 0xbb, 0xbf], encode: (text) => Buffer.from(text), unit: 1 },
    { mark: [0xff, 0xfe], encode: (text) => Buffer.from(text, "utf16le"), unit: 2 },
    { mark: [0xfe, 0xff], encode: (text) => Buffer.from(text, "utf16le").swap16(), unit: 2 },
  ];
  const noise = fc.array(fc.oneof(fc.uint8Array({ maxLength: 6 }), fc.constantFrom("\r\n", "\n", "\r")));
  const words = fc.array(fc.string({ unit: "grapheme", maxLength: 5 }), { minLength: 1, maxLength: 3 });
  const inputs = [fc.constantFrom(...forms), noise, noise, words, words, fc.constantFrom("\n", "\r\n")];

  const property = fc.asyncProperty(...inputs, async ({ mark, encode, unit }, left, right, old, fresh, lineEnd) => {
    const whole = (bytes) => bytes.subarray(bytes.length % unit);
    const before = left.map((piece) => (typeof piece === "string" ? encode(piece) : whole(piece)));
    const after = right.map((piece) => (typeof piece === "string" ? encode(piece) : piece));
    const block = (tag, lines, end) => [`<${tag}>`, ...lines, `</${tag}>`].join(end);
    const fileWith = (text) => Buffer.concat([Buffer.from(mark), ...before, encode(text), ...after]);

    h.write({ file: fileWith(block("old", old, lineEnd)) });
    const results = await h.run([edit("file", block("old", old, "\n"), block("new", fresh, "\n"))]);
    expect(results).toMatchObject([{ ok: true }]);
    expect(readFileSync(h.path("file"))).toEqual(fileWith(block("new", fresh, lineEnd)));
  });
  await fc.assert(property, { seed: 20, numRuns: 150 });
});
