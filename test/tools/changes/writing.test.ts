import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { SteppedDaemon } from "../../crash/daemon.ts";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import { CLI_COMMAND, hasProgram, startHearth } from "../../support/index.ts";
import { edit, openSession, utf16 } from "../calls.ts";

const op = (tool, input) => ({ tool, input });
const write = (path, content) => op("write_file", { path, content });
const replace = (pattern, replacement, more = {}) => op("replace", { pattern, replacement, ...more });
const lines = (start, end, content) => op("replace_lines", { path: "f", start, end, content });
const append = (content, path = "f") => op("append", { path, content });
const patch = (...rows) => op("apply_patch", { patch: `${rows.join("\n")}\n` });
const begin = (...rows) => patch("*** Begin Patch", ...rows, "*** End Patch");
const update = (...rows) => begin("*** Update File: f", ...rows);
const diff = (...rows) => patch("--- a/f", "+++ b/f", ...rows);
const latin1 = (text) => Buffer.from(text, "latin1");
const regex = { regex: true };

function snapshot(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return names.map((name) => {
    const stats = fs.lstatSync(join(folder, name));
    return [name, stats.mode, stats.isFile() && fs.readFileSync(join(folder, name), "latin1")];
  });
}

test("each op gives the right bytes, or names the cause and changes nothing", async () => {
  const h = await startHearth();
  const twice = "def a():\n  x\ndef b():\n  x\ndef c():\n  x\n";
  const savedOnWindows = ({ input }) => op("apply_patch", { patch: `\ufeff${input.patch.replaceAll("\n", "\r\n")}` });
  const cases = [
    ["a.b axb\n", replace("a.b", "$1"), "$1 axb\n"],
    ["é=1\r\n😀=2\r\n", replace("^(.)\\=(?<n>\\d)$", "$<n>$$\n$1", regex), "1$\r\né\r\n2$\r\n😀\r\n"],
    [latin1("caf\xe9 x\n"), replace("(\\S+) (x)", "$2 $1", regex), latin1("x caf\xe9\n")],
    ["a\nb\n", replace("^", "# ", regex), "# a\n# b\n"],
    ["a\n", replace("(a)", "$2", regex), /no group for \$2/],
    ["a\n", replace("(", "", regex), /Invalid regular expression/],
    ["a\n", replace("z", ""), /Nothing to replace/],
    ["a\r\nb\r\nc", lines(2, 3, "x\ny\nz\n"), "a\r\nx\r\ny\r\nz"],
    ["a\nb\n", lines(1, 1, ""), "b\n"],
    ["\ufeffa\r\n", lines(1, 0, "x"), "\ufeffx\r\na\r\n"],
    ["a", lines(2, 1, "b"), "a\nb"],
    ["a\n", lines(1, 2, "x"), /has 1 line/],
    [utf16("a\r\nb"), append("é\n"), utf16("a\r\nb\r\né\r\n")],
    ["0\n0\na\r\nb\r\n", diff("@@ -1,9 +1,7 @@", " a", "-b", "+c", "+d", ""), "0\n0\na\r\nc\r\nd\r\n"],
    ["a\n\nb", diff("@@", " a", "", " b", "+c"), "a\n\nb\nc"],
    ["a\nb\n", savedOnWindows(diff("@@ -1,2 +1,2 @@", " a", "-b", "+c")), "a\nc\n"],
    ["a\nb\n", savedOnWindows(update(" a", "-b", "+c")), "a\nc\n"],
    ["a\nb\nc\n", diff("@@", " b", "-c", "+3", "@@", "-a", "+1", " b"), "1\nb\n3\n"],
    ["a\n", diff("@@ -1 +1 @@", "-a", "+b", "-- ", "2.43.0", ""), "b\n"],
    ["x\ny\nx\n", diff("@@ -3 +3 @@", "-x", "+z"), "x\ny\nz\n"],
    ["x\ny\nx\n", diff("@@ -2 +2 @@", "-x", "+z"), /more than one place \(lines 1, 3\)/],
    ["\tgo(1);\n", diff("@@ -1 +1 @@", "-    go(1);", "+x"), /line 1:\n\tgo\(1\);/],
    ["a\nb\nc\n", diff("@@ -1,3 +1,3 @@", "-a", "b", "-c"), /starts with a space/],
    ["a\nb\n", diff("@@", "-a", "+1", "@@", "-a", "+2"), /overlaps/],
    [twice, update("@@ def b():", "-  x", "+  y"), "def a():\n  x\ndef b():\n  y\ndef c():\n  x\n"],
    [twice, update("@@", "-  x", "*** End of File"), "def a():\n  x\ndef b():\n  x\ndef c():\n"],
    [twice, update("@@", "-  x"), /more than one place/],
    [twice, update("@@ def d():", "-  x"), /@@ line that is not in the file/],
    ["a\n", patch("*** Begin Patch", "*** Delete File: f"), /cut short/],
    ["a\n", begin("*** Add File: f", "+b"), /already exists/],
    ["a\nb\n", patch("--- a/f", "+++ /dev/null", "@@ -1 +0,0 @@", "-a"), /holds more/],
    ["a\n", patch("diff --git a/f b/f", "old mode 100644", "new mode 100755"), /chmod/],
    ["a\n", patch("diff --git a/l b/l", "new file mode 120000"), /symlinks/],
    ["a\n", patch("diff --git a/f b/f", "index 1..2 100644", "Binary files a/f and b/f differ"), /binary/],
    ["a\n", patch("hello"), /names no file/],
  ];
  for (const [before, call, expected] of cases) {
    h.write({ f: before });
    const isRefused = expected instanceof RegExp;
    const [{ ok, text }] = await h.run([call]);
    expect.soft(ok, `${JSON.stringify(call)}: ${text}`).toBe(!isRefused);
    if (isRefused) expect.soft(text).toMatch(expected);
    expect
      .soft(fs.readFileSync(h.path("f"), "latin1"))
      .toBe(Buffer.from(isRefused ? before : expected).toString("latin1"));
  }
});

test("ops see the batch's new files; a preview changes nothing; stale line numbers are refused", async () => {
  const h = await startHearth({ files: { "a.txt": "old\n", "b.md": "old\n", "c.txt": "old\0", f: "1\n2\n" } });
  const regexLimit = await startDaemonWithHeldTimer(h, 2000);
  const calls = [
    append("old", "new/n.txt"),
    replace("old", "mid", { glob: "*.txt" }),
    replace("mid", "new", { path: "new" }),
  ];
  expect((await h.run(calls))[1].text).toMatch(
    /^Made 2 replacements in 2 files.\na.txt: 1\nnew\/n.txt: 1\n\[Ignored files.*]$/,
  );
  expect(["a.txt", "b.md", "c.txt", "new/n.txt"].map((name) => h.read(name))).toEqual([
    "mid\n",
    "old\n",
    "old\0",
    "new",
  ]);

  const env = { HEARTH_READ_ONLY: "1" };
  const preview = await h.cli(["batch", "replace:old:x::::true"], { env });
  expect(preview).toMatchObject({ code: 0, stdout: expect.stringContaining("-old\n+x") });
  expect((await h.cli(["batch", "replace:old:x"], { env })).code).toBe(1);
  expect(
    await h.run([replace("absent", "x", { preview: true }), { tool: "bash", input: { command: "true" } }]),
  ).toMatchObject([{ ok: true, text: expect.stringContaining("Nothing to replace") }, { ok: true }]);
  expect(h.read("b.md")).toBe("old\n");

  const session = await openSession(h, { autoApprove: true });
  await session.turn([op("read_file", { path: "f" })]);
  h.write({ f: "0\n1\n2\n" });
  const { results } = await session.turn([op("batch", { calls: [lines(1, 1, "x")] }), begin("*** Delete File: f")]);
  expect(results.map(({ text }) => text)).toEqual(Array(2).fill(expect.stringContaining("has changed since")));

  h.write({ slow: `${"a".repeat(60)}!` });
  let isOver = false;
  const slow = h.run([replace("^(a+)+$", "", { ...regex, path: "slow" })]).finally(() => {
    isOver = true;
  });
  let answers = 0;
  for (; !isOver && answers < 50; answers++) await h.run([op("read_file", { path: "f" })]);
  expect(answers).toBeGreaterThan(10);
  regexLimit.release();
  expect(await slow).toMatchObject([{ ok: false, text: expect.stringContaining("took too long on slow") }]);
});

test("a rename keeps the mode and never overwrites, and a symlink's target is safe", async () => {
  const h = await startHearth({ files: { f: "a\n", other: "b\n" } });
  fs.chmodSync(h.path("f"), 0o750);
  fs.symlinkSync("other", h.path("link"));
  const before = snapshot(h.project);
  for (const [call, cause] of [
    [update("*** Move to: other"), "already exists"],
    [begin("*** Delete File: link"), "is a symlink"],
    [begin("*** Update File: link", "*** Move to: moved"), "is a symlink"],
  ]) {
    expect(await h.run([call])).toMatchObject([{ ok: false, text: expect.stringContaining(cause) }]);
  }
  expect(snapshot(h.project)).toEqual(before);

  const moves = await h.run([update("*** Move to: g", "-a", "+c"), begin("*** Update File: g", "*** Move to: d/h")]);
  expect([h.exists("f"), h.exists("g"), h.read("d/h")]).toEqual([false, false, "c\n"]);
  expect(fs.statSync(h.path("d/h")).mode & 0o777).toBe(0o750);
  expect(moves[1].diff).toContain("+c\n\\ The file is executable");

  h.write({ raw: begin("*** Delete File: other", "*** Add File: n", "+é").input.patch, bad: latin1("+\xe9") });
  expect((await h.cli(["batch", "apply_patch:@raw"])).code).toBe(0);
  expect([h.exists("other"), h.read("n")]).toEqual([false, "é\n"]);
  expect((await h.cli(["batch", "apply_patch:@bad"])).stderr).toContain("not UTF-8");
});

test("whatever the bytes around it, no op changes anything outside its span", async () => {
  const h = await startHearth();
  const forms = [
    { mark: [0x23], encode: (text) => Buffer.from(text), unit: 1 },
    { mark: [0xef, 0xbb, 0xbf], encode: (text) => Buffer.from(text), unit: 1 },
    { mark: [0xff, 0xfe], encode: (text) => Buffer.from(text, "utf16le"), unit: 2 },
    { mark: [0xfe, 0xff], encode: (text) => Buffer.from(text, "utf16le").swap16(), unit: 2 },
  ];
  const noise = fc.array(fc.oneof(fc.uint8Array({ maxLength: 6 }), fc.constantFrom("\r\n", "\n", "\r", "é😀")));
  const inputs = [fc.constantFrom(...forms), noise, noise, fc.constantFrom("\n", "\r\n"), fc.nat(5)];
  const property = fc.asyncProperty(...inputs, async ({ mark, encode, unit }, left, right, end, which) => {
    const bytes = (pieces) =>
      Buffer.concat(
        pieces.map((piece) => (typeof piece === "string" ? encode(piece) : piece.subarray(piece.length % unit))),
      );
    // The filler puts any NUL past the part of a file that decides whether it is binary.
    const front = Buffer.concat([Buffer.from(mark), bytes(["-".repeat(8000), ...left, end])]);
    const line = new TextDecoder(unit === 1 ? "utf-8" : mark[0] === 0xff ? "utf-16le" : "utf-16be")
      .decode(front)
      .split("\n").length;
    const [call, back] = [
      [replace("<old>", "<né>\nw"), right],
      [replace("<o(l)d>$", "<né>\nw", regex), right],
      [lines(line, line, "<né>\nw"), right],
      [diff("@@ -1 +1,2 @@", "-<old>", "+<né>", "+w"), right],
      [update("-<old>", "+<né>", "+w"), right],
      [append("<né>\nw\n"), undefined],
    ][which];
    h.write({ f: Buffer.concat([front, bytes(back ? [`<old>${end}`, ...back] : [`.${end}`])]) });
    expect(await h.run([call])).toMatchObject([{ ok: true }]);
    const after = Buffer.concat([front, bytes([back ? "" : `.${end}`, `<né>${end}w${end}`, ...(back ?? [])])]);
    expect(fs.readFileSync(h.path("f"), "hex")).toBe(after.toString("hex"));
  });
  await fc.assert(property, { seed: 5, numRuns: 60 });
});

test.skipIf(!hasProgram("git"))("what git diff makes between two trees turns the one into the other", async () => {
  const h = await startHearth();
  const piece = fc.constantFrom("a", "b", "", "é", "-- x", "++ y", "@@ z", "\\ q", " ", "-", "\ufeff", "*** End Patch");
  const line = fc.tuple(piece, fc.constantFrom("\n", "\n", "\n", "\r\n", "\r", "")).map((parts) => parts.join(""));
  const rows = fc.array(fc.tuple(line, fc.constantFrom(..."======-+")), { maxLength: 40, size: "max" });
  const pairs = fc.sample(fc.tuple(rows, fc.nat(7)), { seed: 5, numRuns: 300 });
  const git = (...args) => execFileSync("git", args, { cwd: h.path("../repo"), env: h.env, encoding: "utf8" });
  const side = (without, absent, moved) =>
    pairs.flatMap(([text, kind], index) => {
      const content = text.flatMap(([row, sign]) => (sign === without ? [] : [row])).join("");
      const name = `${["f", 'é "q"', "a b"][index % 3]}${index}${kind === 2 ? moved : ""}`;
      return kind === absent ? [] : [[name, content]];
    });
  const fill = (folder, files) => h.write(Object.fromEntries(files.map(([name, text]) => [`${folder}/${name}`, text])));
  fill("t", side("+", 0, ""));
  fill("../repo/t", side("+", 0, ""));
  git("init", "-q");
  git("add", "-A");
  const tree = git("write-tree").trim();
  fs.rmSync(h.path("../repo/t"), { recursive: true });
  fill("../repo/t", [...side("-", 1, ".moved"), ["run", "#!/bin/sh\n"]]);
  fs.chmodSync(h.path("../repo/t/run"), 0o755);
  git("add", "-A");

  const text = git("diff", "--cached", "-M", tree);
  expect(text).toMatch(/^rename from "/m);
  const [result] = await h.run([op("apply_patch", { patch: text })]);
  expect(result.ok, result.text).toBe(true);
  expect(snapshot(h.path("t"))).toEqual(snapshot(h.path("../repo/t")));
});

const isRoot = process.getuid() === 0;

test.skipIf(isRoot && !hasProgram("setpriv"))(
  "a batch that fails, even at an unwritable file, changes nothing",
  async () => {
    const h = await startHearth({ files: { locked: "a\n" } });
    fs.chmodSync(h.path("locked"), 0o444);
    // File modes bind root only once it has given up this capability.
    if (isRoot) await h.spawn("setpriv", ["--bounding-set=-dac_override", ...CLI_COMMAND, "daemon", "start"]).finished;
    const good = [
      [append("more")],
      [lines(1, 1, "first")],
      [replace("key", "door", { path: "g" })],
      [write("deep/er/new", "x")],
      [begin("*** Update File: h", "*** Move to: moved/h")],
      [begin("*** Delete File: i")],
    ];
    const bad = [
      [[edit("f", "not there at all", "x")], "not found"],
      [[append("b", "locked")], "permissions"],
      [[write("x", "1"), write("x/y", "2")], "both a file and a folder"],
      [[write("x/y", "2"), write("x", "1")], "both a file and a folder"],
    ];
    const inputs = [
      fc.uint8Array(),
      fc.constantFrom(0o600, 0o755),
      fc.shuffledSubarray(good),
      fc.constantFrom(...bad),
      fc.nat(6),
    ];
    const property = fc.asyncProperty(...inputs, async (bytes, mode, calls, [failing, cause], at) => {
      h.write({ f: Buffer.concat([latin1("#"), bytes]), g: "key\r\n", h: bytes, i: bytes });
      for (const name of "fghi") fs.chmodSync(h.path(name), mode);
      const before = snapshot(h.project);
      const results = await h.run(calls.toSpliced(at, 0, failing).flat());
      expect(results.filter(({ ok, text }) => ok || text.includes("Not put back"))).toEqual([]);
      expect(results.map(({ text }) => text).join()).toContain(cause);
      expect(snapshot(h.project)).toEqual(before);
    });
    await fc.assert(property, { seed: 5, numRuns: 50 });
  },
);

test("a batch that is killed in the middle of its writes is taken back whole", async () => {
  const names = Array.from({ length: 40 }, (_, index) => `f${1000 + index}`);
  const h = await startHearth({ files: Object.fromEntries([...names, "gone"].map((name) => [name, "old\n"])) });
  const before = snapshot(h.project);
  const daemon = new SteppedDaemon(h, { kind: "kill", only: "rename", at: 8 });
  onTestFinished(() => daemon.kill());
  await daemon.listening;
  const calls = [write("new/deep/file", "x"), begin("*** Delete File: gone"), replace("old", "new")];
  await expect(h.run(calls)).rejects.toThrow();
  expect([h.read(names[0]), h.read(names.at(-1))]).toEqual(["new\n", "old\n"]);

  expect((await h.cli(["batch", "ls"])).code).toBe(0);
  expect(snapshot(h.project)).toEqual(before);
});

test("what stands in for a Latin-1 file's accents is never written over them", async () => {
  const latin = Buffer.from("café\nold\n", "latin1");
  const json = Buffer.from('{"path": "new", "content": "café"}', "latin1");
  const h = await startHearth({ files: { f: latin, json, plain: "a\n" } });
  expect((await h.run([op("read_file", { path: "f" })]))[0].text).toMatch(/caf\ufffd.*is not UTF-8/s);
  for (const call of [write("f", "caf\ufffd\nnew\n"), lines(1, 2, "caf\ufffd\nnew\n"), edit("f", "old", "caf\ufffd")])
    expect(await h.run([call]), call.tool).toMatchObject([{ ok: false, text: expect.stringContaining("iconv") }]);
  expect(fs.readFileSync(h.path("f"))).toEqual(latin);
  expect(await h.run([edit("f", "old", "new"), write("plain", "\ufffd")])).toMatchObject([{ ok: true }, { ok: true }]);

  expect(await h.cli(["batch", "paste:@json"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("not UTF-8"),
  });
  expect(h.exists("new")).toBe(false);
});

test("a patch that adds at one end is not applied twice, and append keeps the final line end", async () => {
  const h = await startHearth({ files: { f: "a\r\n" } });
  for (const hunk of [
    [" a", "+", "+z"],
    ["+0", " a"],
  ]) {
    const calls = [patch("--- a/f", "+++ b/f", `@@ -1 +1,${hunk.length} @@`, ...hunk)];
    expect(await h.run(calls)).toMatchObject([{ ok: true }]);
    expect(await h.run(calls)).toMatchObject([{ ok: false, text: expect.stringContaining("Already applied") }]);
  }
  h.write({ g: "x\n}\n" });
  await h.run([patch("*** Begin Patch", "*** Update File: g", "@@", " x", "+}", "*** End Patch")]);
  expect(h.read("g")).toBe("x\n}\n}\n");
  await h.run([append("end")]);
  expect(h.read("f")).toBe("0\r\na\r\n\r\nz\r\nend\r\n");
});
