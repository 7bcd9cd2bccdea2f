import { expect, test } from "vitest";
import { call, ofType, startHearth, startSession, YOLO } from "../../support/index.ts";
import { edit, openSession, runTool } from "../calls.ts";

test("a result gives its facts as details", async () => {
  const h = await startHearth({ files: { a: "one\n+two\n--three\n", b: "one\n" } });
  const detailsOf = async (tool, input) => (await runTool(h, tool, input)).details;
  expect(await detailsOf("read_file", { path: "a", limit: 2 })).toEqual({
    effect: "read",
    counts: { lines: 2 },
    hasMore: true,
  });
  expect(await detailsOf("grep", { pattern: "one" })).toEqual({
    effect: "read",
    counts: { matches: 2 },
    hasMore: false,
  });
  expect(await detailsOf("bash", { command: "echo a; echo b >&2; exit 3" })).toEqual({
    effect: "command",
    ending: "exited",
    exitCode: 3,
    outputLines: 3,
  });
  expect(await detailsOf("edit_file", { path: "a", old_string: "+two\n--three", new_string: "++four" })).toEqual({
    effect: "write",
    counts: { replacements: 1 },
    diff: { added: 1, removed: 2, fileCount: 1, files: [{ path: "a", change: "modified", added: 1, removed: 2 }] },
  });
});

test("each step of a batch has its details, and points to its part of the one diff", async () => {
  const { h, model, session } = await startSession({ files: { a: "one\n" }, settings: YOLO });
  const create = { tool: "write_file", input: { path: "b", content: "é\n" } };
  model.script(call("batch", { calls: [edit("a", "one", "two"), { tool: "list_dir" }, create] }), "Done.");
  await session.send("go");
  const [{ diff, details, calls }] = ofType(await h.events(session.id), "tool.finished");
  expect(details).toEqual({ effect: "write", counts: { passed: 3, failed: 0 } });
  expect(calls.map(({ details: { diffRange } }) => diffRange && diff.slice(diffRange.start, diffRange.end))).toEqual([
    "--- a/a\n+++ b/a\n@@ -1,1 +1,1 @@\n-one\n+two\n",
    undefined,
    "--- /dev/null\n+++ b/b\n@@ -0,0 +1,1 @@\n+é\n",
  ]);
  expect(calls[2].details.diff.files).toEqual([{ path: "b", change: "created", added: 1, removed: 0 }]);
});

test("a refused call keeps the details of its plan", async () => {
  const session = await openSession(await startHearth());
  const { results } = await session.turn([{ tool: "shell", input: { command: "touch a" } }], "deny");
  expect(results).toMatchObject([{ ok: false, details: { effect: "command", inShell: true } }]);
});
