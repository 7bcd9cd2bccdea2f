import { expect, onTestFinished, test, vi } from "vitest";
import { outlineOfBytes } from "../../../tools/code/symbol-index.ts";
import { parse } from "../../../tools/syntax/parser.ts";
import { outline } from "../../../tools/syntax/symbols.ts";

// The job runs on this thread, where the clock can be made to race.
vi.mock("../../../tools/syntax/parser.ts", () => ({ parse: vi.fn((_job, input) => outline(input)) }));

test("content that the parser gave up on is not tried again, nor stored for the next daemon", async () => {
  const index = new Map();
  const source = "def a(): pass\n".repeat(2000);
  const map = (text) => outlineOfBytes("a.py", Buffer.from(text), index);
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 6000));
  onTestFinished(() => clock.mockRestore());
  const skipped = { skipped: "too slow to parse" };
  expect(await Promise.all([map(source), map(source)])).toEqual([skipped, skipped]);
  clock.mockRestore();
  expect(await map(source)).toEqual(skipped);
  expect([vi.mocked(parse).mock.calls.length, index.size]).toEqual([1, 0]);
  expect(await map("def b(): pass\n")).toMatchObject({ symbols: [{ name: "b" }] });
});
