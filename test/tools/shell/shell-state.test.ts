import { expect, test } from "vitest";
import { Folder } from "../../../tools/folder.ts";
import { runCommand } from "../../../tools/programs/run-command.ts";
import { freshState, scriptInState, stateAfter } from "../../../tools/shell/shell-state.ts";
import { startHearth } from "../../support/index.ts";

test("the script for Git Bash carries the state with no descriptor above 2", async () => {
  const h = await startHearth({ files: { "sub/a.txt": "" } });
  const before = freshState(h.project);
  const shell = { name: "Git Bash", program: "/bin/bash", args: ["-c"] };
  const script = scriptInState("cd sub; export A=1; echo out; echo err >&2", before, shell);
  const { stdout, report } = await runCommand(
    { ...script, capacity: 1000 },
    {
      folder: new Folder(h.project, undefined),
      env: { PATH: "/usr/bin:/bin" },
      signal: new AbortController().signal,
      processes: { record() {}, forget() {} },
    },
  );
  expect(script.reportOn).toBe(2);
  expect(stdout.text()).toBe("out\nerr\n");
  expect(stateAfter(before, report)).toMatchObject({ cwd: h.path("sub"), variables: new Map([["A", "1"]]) });
});
