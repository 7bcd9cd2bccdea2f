import { expect, test } from "vitest";
import { readUntil } from "../../../client/args/until-words.ts";

test.each([
  ["npm test", { command: "npm test", tries: 10, budgetUsd: 10 }, ""],
  ["npm test\nfix it\nwell", { command: "npm test" }, "fix it\nwell"],
  ["`grep 'a b' x` it's broken", { command: "grep 'a b' x" }, "it's broken"],
  ["--tries=3 --timeout 1h make --budget $2", { command: "make", tries: 3, budgetUsd: 2, timeoutSeconds: 3600 }, ""],
  ['"make" --tries 2 fix it', { command: "make", tries: 2 }, "fix it"],
  ["mocha --timeout 5000", { command: "mocha --timeout 5000" }, ""],
  ['"wget x --tries 2"', { command: "wget x --tries 2", tries: 10 }, ""],
])("/until %j", async (typed, until, task) => {
  expect(await readUntil(typed)).toMatchObject({ until, task });
});

test.each([
  ["", "Give the check"],
  ["--trys 3 make", "Limits go first"],
  ["--tries 0 make", "--tries must be"],
  ["--tries 5000 make", "1000"],
  ['"$PY" -m pytest', "backticks"],
])("/until %j is refused", async (typed, message) => {
  await expect(readUntil(typed)).rejects.toThrow(message);
});
