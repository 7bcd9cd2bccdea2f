import { expect, test } from "vitest";
import { diffLines, parseDiff } from "../../../client/core/index.ts";

const marked = (lines: string[]) =>
  diffLines({ oldStart: 1, newStart: 1, lines }).map(({ text, words }) =>
    words.map(({ start, end }) => text.slice(start, end)),
  );

test("a unified diff is read by its counts, and its lines are numbered", () => {
  const files = parseDiff(
    "--- a/q.sql\n+++ b/q.sql\n@@ -7,2 +9,2 @@\n--- old\r\n+++ new\r\n same\n\\ No newline at end of file\n" +
      "--- /dev/null\n+++ b/né.txt\n@@ -0,0 +1 @@\n+hi\n",
  );
  expect(files).toMatchObject([
    { path: "q.sql", change: "changed" },
    { path: "né.txt", change: "added", hunks: [{ newStart: 1, lines: ["+hi"] }] },
  ]);
  expect(diffLines(files[0].hunks[0]).map((line) => [line.kind, line.oldNumber, line.newNumber, line.text])).toEqual([
    ["removed", 7, undefined, "-- old"],
    ["added", undefined, 9, "++ new"],
    ["context", 8, 10, "same"],
    ["remark", undefined, undefined, "No newline at end of file"],
  ]);
});

test("words are marked in lines that are alike, within a bound", () => {
  expect(marked(["-let café = sum(a);", "+// unrelated", "+let thé = sum(a, b);"])).toEqual([
    ["café"],
    [],
    ["thé", ", b"],
  ]);
  expect(marked(["-same\r", "+same"])).toEqual([["\r"], []]);
  const many = (sign: string) => Array.from({ length: 200 }, () => `${sign}${"a ".repeat(200)}${sign}`);
  const words = marked([...many("-"), ...many("+")]);
  expect([words[0], words[199]]).toEqual([["-"], []]);
});
