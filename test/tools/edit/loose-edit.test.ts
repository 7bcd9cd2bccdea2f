import fc from "fast-check";
import { expect, test } from "vitest";
import { looseEdit } from "../../../tools/edit/loose-edit.ts";
import { elisionIn } from "../../../tools/edit/lost-text.ts";
import { applyHunks } from "../../../tools/patch/apply-hunks.ts";
import { SourceText } from "../../../tools/text/spans.ts";

const edited = (file, old, fresh) => looseEdit(new SourceText(Buffer.from(file)), old, fresh, "f")?.after.toString();

test.each([
  [
    "spaces for tabs",
    "f {\n\tif a {\n\t\tb\n\t}\n}\n",
    "    if a {\n        b",
    "    if a {\n        if c {\n            b",
    "f {\n\tif a {\n\t\tif c {\n\t\t\tb\n\t}\n}\n",
  ],
  ["a tab for spaces", "def f():\n    a\n", "\ta", "\tif b:\n\t\ta", "def f():\n    if b:\n        a\n"],
  [
    "another depth",
    "class A:\n    def f():\n        a\n",
    "def f():\n    a\n",
    "def f():\n    a\n    b\n",
    "class A:\n    def f():\n        a\n        b\n",
  ],
  ["another width", "if a:\n    b\n", "if a:\n  b", "if a:\n  if c:\n    b", "if a:\n    if c:\n        b\n"],
  [
    "a bare first line",
    "f:\n    if a: \n        b\n",
    "if a:\n        b",
    "if c:\n        b\n    d",
    "f:\n    if c:\n        b\n    d\n",
  ],
  ["trailing spaces in the file", "a  \r\nb\nc", "a\nb", "a\nB", "a  \r\nB\nc"],
  ["trailing spaces in the call", "x = 10\nx = 1\n", "x = 1 \n", "x = 2 \n", "x = 10\nx = 2\n"],
  ["curly quotes in the call", '  a; say("hi"); b\n', "say(“hi”)", "say(“ho”, “x”)", '  a; say("ho", "x"); b\n'],
  ["curly quotes in the file", 'x = "don’t – go"\n', `"don't - go"`, `"don't - stay"`, 'x = "don’t – stay"\n'],
  ["line numbers on both", "a\n  b\n\nc\n", "2\t  b\n3\t\n4\tc", "2\t  B\n3\t\n4\tc", "a\n  B\n\nc\n"],
  ["line numbers on one", "a\n  b\nc\n", "     2→  b", "  B", "a\n  B\nc\n"],
  ["a deletion", "a\n\tb\nc\n", "  b\n", "", "a\nc\n"],
  ["other nesting", "if a:\n    b\nc\n", "if a:\n  b\n  c", "if a:\n  b\n  d", undefined],
  ["a line left of the margin", "a\n", "        a", "    b", undefined],
  ["a change of white space alone", "  a\n", "    a", "  a", undefined],
  ["a column of numbers", "7\tfoo\n", "1\tfoo", "1\tbar", undefined],
])("a loose edit with %s", (_, file, old, fresh, after) => {
  expect(edited(file, old, fresh)).toBe(after);
});

test("a loose match in a large file of like lines is found", () => {
  const file = `${"\ta\n".repeat(200_000)}\tb\n${" ".repeat(200_000)}c\n`;
  const like = "  a\n".repeat(5000);
  expect(edited(file, `${like}  b`, `${like}  B`) === file.replace("b", "B")).toBe(true);
});

test("a loose edit or hunk changes the bytes of its word, and no others", () => {
  const row = fc.record({
    depth: fc.nat(3),
    word: fc.constantFrom("café", "e\u0301", "😀", '"q"', "a – b", "it’s"),
    trail: fc.constantFrom("", " ", "\t"),
    end: fc.constantFrom("\n", "\r\n"),
  });
  const world = fc.record({
    rows: fc.array(row, { minLength: 1, maxLength: 12 }),
    unit: fc.constantFrom("\t", "  ", "    "),
    ownUnit: fc.constantFrom("\t", "  ", "    "),
    shift: fc.nat(2),
    at: fc.nat(),
    reach: fc.nat(3),
    form: fc.constantFrom("plain", "marked", "utf16", "stray"),
    isOpenEnded: fc.boolean(),
    hasNumbers: fc.boolean(),
  });
  const property = fc.property(world, ({ rows, unit, ownUnit, shift, at, reach, form, isOpenEnded, hasNumbers }) => {
    const target = at % rows.length;
    const body = (index, name) => `<${index}> ${index === target ? name : "x"} ${rows[index].word}`;
    const fileWith = (name) => {
      const lines = rows.map(
        ({ depth, trail, end }, index) =>
          unit.repeat(depth) +
          body(index, name) +
          (index === target ? "" : trail) +
          (isOpenEnded && index === rows.length - 1 ? "" : end),
      );
      if (form === "utf16") return Buffer.from(`\ufeff${lines.join("")}`, "utf16le");
      const start = { plain: [], marked: [0xef, 0xbb, 0xbf], stray: [0xe9, 0x0a] }[form];
      return Buffer.concat([Buffer.from(start), Buffer.from(lines.join(""))]);
    };
    const span = [...rows.keys()].filter((index) => Math.abs(index - target) <= reach);
    const given = (index, name) =>
      (hasNumbers ? `${index + 1}\t` : "") +
      ownUnit.repeat(rows[index].depth + shift) +
      body(index, name).replace('"q"', "“q”").replace("–", "-").replace("’", "'");
    const text = (name) => span.map((index) => given(index, name)).join("\n");
    const line = (sign, index, name) => ({ sign, text: `${given(index, name)}\n` });
    const lines = span.flatMap((index) =>
      index === target ? [line("-", index, "old"), line("+", index, "new")] : [line(" ", index, "")],
    );

    expect(looseEdit(new SourceText(fileWith("old")), text("old"), text("new"), "f").after).toEqual(fileWith("new"));
    expect(applyHunks(fileWith("old"), [{ lines }], "f", { budget: 1000, onLoose() {} })).toEqual(fileWith("new"));
  });
  fc.assert(property, { seed: 17, numRuns: 300 });
});

test("a comment in place of content is told from one that is content", () => {
  const old = "a\nb\nc\nd\n";
  for (const mark of [
    "# ... rest unchanged ...",
    "// ... existing code ...",
    "<!-- rest of the file -->",
    "{/* other items unchanged */}",
    "... (same as before)",
  ]) {
    expect(elisionIn(`a\n  ${mark}\n`, old)).toBe(mark);
    expect(elisionIn(`${old}${mark}\n`, old)).toBeUndefined();
    expect(elisionIn(`${mark}\n`, `${old}${mark}\n`)).toBeUndefined();
  }
  for (const line of [
    "...",
    "...rest,",
    "...rest",
    "[first, ...rest] = list;",
    "# Skip the rest of the line",
    "// wait...",
  ]) {
    expect(elisionIn(`a\n${line}\n`, old), line).toBeUndefined();
  }
});
