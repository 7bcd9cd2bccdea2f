// The parts of the extension that need no editor. `test/real/vscode.real.ts` drives the whole of it.
import { chmodSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createTwoFilesPatch } from "diff";
import fc from "fast-check";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { parseDiff } from "../../../client/core/diff/parse.ts";
import { Bridge } from "../../../client/editors/vscode/host/bridge.ts";
import { findProgram, userEnv } from "../../../client/editors/vscode/host/program.ts";
import { sidesOf } from "../../../client/editors/vscode/host/sides.ts";
import { dial } from "../../../client/sdk/dial.ts";
import { fileLinkOf, splitAtFiles } from "../../../client/ui/code/file-links.ts";
import { ROOT, startHearth, until } from "../../support/index.ts";

const hunksOf = (before: string, after: string) =>
  parseDiff(createTwoFilesPatch("a/f", "b/f", before, after, "", "", { context: 1 }))[0].hunks;

test("either side of a diff and its hunks give the other side, and a file that has moved on gives only the hunks", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "é\n", "b\r\n", "\n", "-- c\n", "d"), { size: "medium" })
    .map((all) => all.join(""));
  fc.assert(
    fc.property(text, text, (before, after) => {
      const hunks = hunksOf(before, after);
      expect(sidesOf(`\ufeff${before}`, hunks, "before")).toMatchObject({ before, after, isWhole: true });
      expect(sidesOf(after, hunks, "after")).toMatchObject({ before, after, isWhole: true });
    }),
  );
  expect(sidesOf("other\n", hunksOf("1\n2\n3\n4\n", "1\n2\n3\nfour\n"), "before")).toEqual({
    before: "⋯\n3\n4\n",
    after: "⋯\n3\nfour\n",
    starts: [2],
    isWhole: false,
  });
});

test("a file with a line is found in prose, and an address or a time is not", () => {
  const pieces = splitAtFiles("See src/menú.ts:12, (a.py:3:7) at 10:30 or https://example.com:8080/a.js:1.");
  expect(pieces.filter((_, index) => index % 2).map(fileLinkOf)).toEqual([
    { path: "src/menú.ts", line: 12 },
    { path: "a.py", line: 3 },
  ]);
  expect(["src/a.ts#L4-L9", "command:a.b", "https://a.io/b.js"].map(fileLinkOf)).toEqual([
    { path: "src/a.ts", line: 4 },
    undefined,
    undefined,
  ]);
});

test("the package has its notices, no program comes from a relative folder, and the panel has only the page's methods", async () => {
  const h = await startHearth({ files: { "bin/own-hearth": "" } });
  const packing = h.spawn(process.execPath, [join(ROOT, "scripts", "vsix.mjs"), h.scratch]).finished;

  chmodSync(h.path("bin/own-hearth"), 0o755);
  expect(findProgram("own-hearth", { PATH: h.path("bin") })).toBe(h.path("bin/own-hearth"));
  expect(() => findProgram("own-hearth", { PATH: relative(".", h.path("bin")) })).toThrow("hearth.path");
  expect(userEnv({ ELECTRON_RUN_AS_NODE: "1", VSCODE_PID: "2", LANG: "C" })).toEqual({ LANG: "C" });

  await h.connect();
  const posted = [];
  const daemon = { onChange() {}, connection: {}, dial: () => dial({ name: "vscode", env: h.env, autoStart: false }) };
  const bridge = new Bridge(daemon, {}, { onRead() {} }, (message) => posted.push(message));
  bridge.open(1);
  await until(() => posted.pop());
  const calls = [{ tool: "write_file", input: { path: "made", content: "" } }];
  await bridge.call(1, { id: 1, method: "tools/run", params: { cwd: h.project, calls } });
  await bridge.call(1, { id: 2, method: "session/list", params: {} });
  expect(posted.map(({ message }) => message.error?.message ?? message.result)).toEqual([
    "The panel may not call tools/run.",
    { sessions: [] },
  ]);
  bridge.close();

  const files = unzipSync(readFileSync((await packing).stdout.trim()));
  const notices = strFromU8(files["extension/THIRD-PARTY-LICENSES.txt"]);
  for (const name of ["preact", "marked", "execa", "zod"]) expect(notices).toContain(`\n${name} `);
});
