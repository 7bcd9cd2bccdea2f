import { mkdirSync, mkdtempSync, readdirSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { savedOutputs } from "../../../../daemon/workspaces/saved-outputs.ts";
import { ModelOutput } from "../../../../tools/programs/output/model-output.ts";

function see(chunks, budget = 40_000) {
  let file = "";
  const output = new ModelOutput({ create: () => "FILE", append: (_path, text) => (file += text) });
  for (const chunk of chunks) output.add(chunk);
  return { ...output.read(budget), file };
}
const many = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

test.each([
  ["10%\r50%\r100%\r\ndone\n", "100%\ndone"],
  ["\x1b[1;31mred\x1b[0m \x1b]8;;http://a\x1b\\link\x1b]8;;\x07\0\n", "red link"],
  ["a long line\r\x1b[Kshort\nab\bc", "short\nac"],
  ["a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n", "a 2\nb 2"],
  ["  indented\n\n\n\tkept\n", "  indented\n\n\n\tkept"],
  ["retrying\n".repeat(500), "retrying\n[the line above, 500 times in all]"],
])("output is what a terminal shows, however it is split: %#", (raw, text) => {
  expect(see([raw])).toMatchObject({ text, hasMore: false, file: "" });
  expect(see([...raw]).text).toBe(text);
});

test.each([
  ["ok # - adds", "not ok 7 - sums\n  ---\n  expected: 4242"],
  ["  ✓ adds #", "  ● math › sums\n\n    Expected: 4242"],
  ["t.py::test_# PASSED", "_____ test_sums _____\n\n>   assert x\nE   assert 4242"],
  ["test_# (t.T) ... ok", "FAIL: test_sums (t.T)\n-----\nAssertionError: 4242"],
  ["--- PASS: Test# (0.00s)", "    m_test.go:9: want 4242\n--- FAIL: TestSums (0.00s)"],
  ["test t# ... ok", "---- sums stdout ----\n  left: 4242"],
  ["cc -c file#.c", "a.c:3:5: error: unknown name\n  3 | x = 4242;"],
  ["Error: noise # from a test that passes", "a.ts(1,7): error TS2322: 4242"],
])("a failure in the middle of %j is shown with its reason", (filler, failure) => {
  const around = many(4000, (index) => filler.replace("#", index));
  const raw = `first\n${around}${failure}\n${around}last\n`;
  const { text, file } = see([raw]);
  expect(text).toContain(failure);
  expect(text).toMatch(/^first\n.*\nlast\n\[For the rest, grep or read_file FILE /s);
  expect(text.length).toBeLessThan(6000);
  expect(file).toBe(raw);
});

test("a passing run costs little, and of many failures each is named", () => {
  expect(see([`${many(300, (n) => `ok ${n} - adds`)}# pass 300\n`]).text.length).toBeLessThan(200);
  const { text } = see([many(40, (n) => `not ok ${n} - case ${n}\n${many(50, (line) => `  detail ${n}.${line}`)}`)]);
  expect(text.match(/^not ok/gm)).toHaveLength(40);
  expect(text).toContain("detail 0.49");
});

test("like failures are folded, and each distinct one has its test's name, its values and the summary", () => {
  const stack = many(12, (n) => `      at step${n} (/project/test/a.js:1:1)`);
  const failed = (name, value) => `not ok 1 ${name}\n  ---\n    actual: |-\n      ${value}\n${stack}  ...\n`;
  const loop = many(26, (n) => failed(`rejects: ${n}`, "undefined"));
  const others = many(20, (n) => `# test ${n}\n${failed("should be equal", `value ${n}.`)}`);
  const { text } = see([`# options\n${loop}${others}# fail  46\n${many(40, (n) => `file${n}.js | 100`)}`]);
  expect(text).toContain("rejects: 0 [and 25 more like it]");
  for (let n = 0; n < 20; n++) expect(text).toMatch(new RegExp(`# test ${n}\nnot ok[^#]*value ${n}\\.`));
  expect(text).toContain("# fail  46");
});

test.each([
  "2/3 Test #2: sums ......***Failed    0.18 sec",
  "The following tests FAILED:\n\t  1 - api (SEGFAULT)\n\t  2 - sums (Failed)",
  "tests/test_sums.py ..FF.E     [ 40%]",
  "# tests 9\nshort\n# fail  2",
])("%j stays in the middle of a long log", (lines) => {
  const log = many(4000, (n) => `step ${n}`);
  expect(see([`${log}${lines}\n${log}`]).text).toContain(lines);
});

test("any output fits any budget", () => {
  const piece = fc.constantFrom("not ok 1\n", "ok 2\n", "Error: x\n", "\n", "\r", "\x1b[3A", "😀", "word ", "a\nb\n");
  const chunks = fc.array(
    fc.tuple(piece, fc.integer({ min: 1, max: 3000 })).map(([text, times]) => text.repeat(times)),
    { size: "medium", maxLength: 30 },
  );
  const fits = (some, budget) => see(some, budget).text.length <= Math.min(budget, 10_000);
  fc.assert(fc.property(chunks, fc.integer({ min: 600, max: 40_000 }), fits), { seed: 17, numRuns: 30 });
});

test("a flood keeps its end, and says that only its start is saved", () => {
  const { text, file } = see([...Array(2000).fill("x".repeat(60_000)), "\nthe end\n"]);
  expect(text).toMatch(/the end\n\[Only the start is saved, in FILE: it was too long/);
  expect(file.length).toBeLessThan(16_200_000);
});

test("the oldest files give way to the quota, and those of a deleted session go", () => {
  const home = mkdtempSync(join(tmpdir(), "hearth-outputs-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const saved = savedOutputs(home, "a", { places: () => [{ id: "a" }] });
  const [old, recent] = [saved.create(), saved.create()];
  for (const path of [old, recent]) truncateSync(path, 150_000_000);
  utimesSync(old, 1, 1);
  mkdirSync(join(home, "output/gone"));
  writeFileSync(join(home, "output/gone/1.log"), "");
  const kept = [recent, saved.create()].map((path) => join("a", basename(path)));
  expect(readdirSync(join(home, "output"), { recursive: true }).sort()).toEqual(["a", ...kept].sort());
  expect(() => saved.append(old, "late")).toThrow("ENOENT");
});
