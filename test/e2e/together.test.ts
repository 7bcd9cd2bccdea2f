// The help that a model gets, where several features meet.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, ofType, PATIENT, ROOT, startHearth, until, untilIdle, YOLO } from "../support/index.ts";

const NOISY = `seq 9000 | sed 's/.*/ok & - passes/; 4000s/.*/not ok 4000 - rounds up/'; exit 1`;

test("a sub-agent's batch in a worktree is normalised, edits loosely, and saves output that outlives a restart", async () => {
  const h = await startHearth({ files: { "a.js": "function a() {\r\n\treturn 1;\r\n}\r\n" } });
  const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  execFileSync("sh", ["-c", commit], { cwd: h.project, env: h.env });
  // A daemon that a client starts would not inherit this, and would give git only a second to name the branch.
  h.spawn(process.execPath, [join(ROOT, "dist", "daemon.cjs")], { env: PATIENT });
  await until(() => h.daemonPid());
  const hearth = await h.connect();
  const { sessionId, worktree } = await hearth.call("session/create", {
    cwd: h.project,
    worktree: true,
    settings: YOLO,
  });
  const edit = { file_path: "a.js", old_string: "    return 1;  \n}", new_string: "    return 2;\n}" };
  const calls = [
    { tool: "Edit", input: edit },
    { tool: "Bash", input: { command: NOISY, description: "Runs the tests" } },
  ];
  h.model.script(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Fix a." }] }), call("batch", { calls }));
  h.model.respond(() => "One test fails.");

  await hearth.call("session/prompt", { sessionId, text: "Go." });
  await untilIdle(hearth, sessionId);

  expect(h.model.requests[0].situations.join()).toContain("Git: on go;");
  expect(readFileSync(join(worktree.cwd, "a.js"), "utf8")).toBe("function a() {\r\n\treturn 2;\r\n}\r\n");
  const { text } = h.model.requests[2].lastResults[0];
  expect(text).toContain("not ok 4000 - rounds up");
  expect(text.length).toBeLessThan(11_000);

  await h.killDaemon();
  const [saved] = /\/\S+\.log/.exec(text);
  h.model.script(call("grep", { pattern: "ok 7777", path: saved }));
  await hearth.call("session/prompt", { sessionId, id: "2", text: "Look.", settings: { mode: "plan" } });
  await untilIdle(hearth, sessionId);
  expect(ofType(await h.events(sessionId), "tool.finished").at(-1).text).toContain("ok 7777 - passes");

  await hearth.call("session/delete", { sessionId });
  expect(existsSync(saved)).toBe(false);
});
