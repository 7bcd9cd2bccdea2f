import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeChanges } from "../../../tools/changes/diff.ts";
import { startHearth } from "../../support/index.ts";
import { runTool } from "../calls.ts";

const place = { real: "/f", shown: "f", inside: true };
const described = (before, after) =>
  describeChanges([{ place, before: Buffer.from(before), after: Buffer.from(after) }]);
const numbered = (count, word = "line") => Array.from({ length: count }, (_, index) => `${word} ${index}\n`).join("");

test("the diff of a large file turns the old text into the new", () => {
  const texts = fc.constantFrom(numbered(14_000), "x\n".repeat(70_000), `${"é\n\nab\n".repeat(20_000)}end`);
  const at = fc.oneof(fc.nat(150_000), fc.nat(40), fc.constant(1e6));
  const edits = fc.array(
    fc.tuple(at, fc.constantFrom(0, 1, 9, 5000), fc.constantFrom("", "y", "x\n", numbered(900, "new"))),
    { maxLength: 5 },
  );
  const holds = (before, some) => {
    const after = some.reduce(
      (text, [from, length, put]) => text.slice(0, from) + put + text.slice(from + length),
      before,
    );
    fc.pre(after !== before);
    expect(applyPatch(before, described(before, after).diff) === after).toBe(true);
  };
  fc.assert(fc.property(texts, edits, holds), { seed: 1, numRuns: 60 });
});

test("small changes to a huge file give small hunks, at the right lines", () => {
  const lines = "x\n".repeat(4_000_000);
  expect(described(lines, `${lines}y\n`).diff).toBe("--- a/f\n+++ b/f\n@@ -3999998,3 +3999998,4 @@\n x\n x\n x\n+y\n");
  const before = numbered(100_000);
  const { diff } = described(before, before.replace("line 5\n", "five\n").replace("line 99990\n", ""));
  expect(diff.match(/^[-+@].*/gm).slice(2)).toEqual([
    "@@ -3,7 +3,7 @@",
    "-line 5",
    "+five",
    "@@ -99988,7 +99988,6 @@",
    "-line 99990",
  ]);
});

test("the fingerprint covers what a diff leaves out", () => {
  const [one, other] = ["a", "b"].map((last) => described("", numbered(100_000) + last));
  expect(one.diff).toBe(other.diff);
  expect(one.fingerprint).not.toBe(other.fingerprint);
});

test("the same patch twice changes nothing", async () => {
  const h = await startHearth();
  const unified = (hunk) => `--- a/f\n+++ b/f\n${hunk}\n`;
  const begin = (hunk) => `*** Begin Patch\n*** Update File: f\n${hunk}\n*** End Patch\n`;
  const shownByTheFile = [
    ["a\nb\n", unified("@@ -1,0 +2 @@\n+new")],
    ["a\nb\n", unified("@@ -1,2 +1,2 @@\n a\n-b\n+c")],
    ["a\nb\n", unified("@@ -1,2 +1,4 @@\n a\n+b\n+c\n b")],
    ["x\nx\n", unified("@@ -1 +1 @@\n-x\n+y")],
    ["a\nb\n", begin("@@\n+new")],
    ["a\nb\n", begin("@@ a\n+new")],
    ["a\nb\n", begin("@@\n a\n+c\n+a\n b")],
    ["a\n", "*** Begin Patch\n*** Add File: g\n+new\n*** End Patch\n"],
  ];
  const remembered = [
    ["a\nb\nb\n", begin("@@\n a\n-b")],
    ["a\n", begin("@@\n a\n+}")],
  ];
  for (const row of [...shownByTheFile, ...remembered]) {
    const [f, patch] = row;
    h.write({ f });
    expect(await runTool(h, "apply_patch", { patch }), patch).toMatchObject({ ok: true });
    const once = h.read("f");
    const again = remembered.includes(row) ? patch : `Once more.\n${patch}`;
    expect((await runTool(h, "apply_patch", { patch: again })).text, patch).toContain("Already applied");
    expect(h.read("f")).toBe(once);
  }
});
