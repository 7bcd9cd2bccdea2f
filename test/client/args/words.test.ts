import { expect, test } from "vitest";
import { momentFlag } from "../../../client/args/amounts.ts";
import { goalOf } from "../../../client/args/goal-flags.ts";
import { watchRequestOfLine } from "../../../client/args/watch-words.ts";
import { COMMANDS } from "../../../client/cli/commands.ts";
import { isSentence } from "../../../client/cli/plain-words.ts";

test("a watch is read from a typed line", () => {
  expect(watchRequestOfLine(`--cron "0 9 * * *" --until 'npm test' --budget 20 --expires 2d it's Bo's`, "/")).toEqual({
    text: "it's Bo's",
    on: { cron: "0 9 * * *" },
    until: { command: "npm test", budgetUsd: 20 },
    budgetUsd: 20,
    expiresSeconds: 172_800,
  });
  expect(watchRequestOfLine("--in 1.5m go", "/").on).toEqual({ seconds: 90 });
});

test.each([
  ["go", "Say when"],
  ["--in 5", "no prompt"],
  ["--in soon go", "--in must be a time"],
  ["--in 5 --file a go", "not both"],
  ["--in 5 --prints x go", "needs --job"],
  ["--in 5 --tries 2 go", "needs --until"],
  ["--in 5 --budget 0 go", "above 0"],
  ["--at 2999-02-31T10:00 go", "--at must be"],
  ["--at 2001-02-03T10:00 go", "in the past"],
])("%s is refused", (line, why) => {
  expect(() => watchRequestOfLine(line, "/")).toThrow(why);
});

test("a goal's limit needs a goal", () => {
  expect(() => goalOf({ budget: "3" })).toThrow("--budget limits a goal, so it needs --until");
});

test("a time of day is the next such time", () => {
  const noon = new Date(2030, 0, 15, 12);
  expect(["12:30", "11:00", "2030-01-15 14:00"].map((time) => momentFlag("at", time, noon))).toEqual([
    1800, 82_800, 7200,
  ]);
});

test.each([
  ["watch the logs for errors", true],
  ["watch port 8080", true],
  ["watch remove the dead code", true],
  ["pause the music", true],
  ["unpause the feed", true],
  ["watch", false],
  ["watch add", false],
  ["watch remove beef", false],
  ["watch add --in 5 look at it", false],
  ["pause 3fa8", false],
  ["unpause 1234", false],
])("whether `%s` is a prompt: %s", async (line, expected) => {
  const [name, ...words] = line.split(" ");
  expect(await isSentence(COMMANDS[name], words)).toBe(expected);
});
