import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, hasProgram, ofType, startSession, untilIdle } from "../../support/index.ts";

async function start() {
  const { h, hearth, model, sessionId } = await startSession({ client: { approver: false } });
  const library = join(h.scratch, "library");
  mkdirSync(library);
  writeFileSync(join(library, "old.txt"), "old\n");
  for (const cwd of [library, h.project]) execFileSync("git", ["init", "-q"], { cwd, env: h.env });
  const turn = async (settings, ...replies) => {
    model.script(...replies);
    await hearth.call("session/prompt", { sessionId, text: "Go.", settings });
    await untilIdle(hearth, sessionId);
    return ofType(await h.events(sessionId), "turn.ended").at(-1);
  };
  return { h, hearth, model, sessionId, library, turn };
}
const write = (...path) => call("write_file", { path: join(...path), content: "new\n" });

test("addDirs and appendSystemPrompt hold for one turn, under the rules, and only for the user", async () => {
  const { h, hearth, model, sessionId, library, turn } = await start();
  const permissions = { allow: ["edit", "bash(cp)"], deny: ["edit(*.lock)"] };
  const names = ["a.txt", "b.lock", "c.pem", ".git/hooks/pre-commit"];
  const settings = { permissions, addDirs: [library], appendSystemPrompt: "Answer in Welsh." };
  const command = call("bash", { command: "cp ../library/a.txt ../library/old.txt" });
  await turn(settings, ...names.map((name) => write(library, name)), command, "Done.");
  expect(names.filter((name) => existsSync(join(library, name)))).toEqual(["a.txt"]);
  expect(readFileSync(join(library, "old.txt"), "utf8")).toBe("new\n");
  expect(JSON.stringify(model.lastRequest.body.system)).toMatch(/Answer in Welsh.*library/);

  await hearth.call("session/undo", { sessionId, what: "files" });
  expect(existsSync(join(library, "a.txt"))).toBe(false);
  expect(readFileSync(join(library, "old.txt"), "utf8")).toBe("old\n");

  expect((await turn({ permissions }, write(library, "later.txt"), "Done.")).denials).toHaveLength(1);
  expect(JSON.stringify(model.lastRequest.body.system)).not.toMatch(/Welsh|added folders/);
  expect((await turn({ addDirs: [join(library, "gone")] })).reason).toContain("gone is no folder");
  await expect(turn({ addDirs: ["library"] })).rejects.toThrow("give an absolute path");
  await expect(hearth.call("session/update", { sessionId, settings })).rejects.toThrow("holds for one turn");

  const agent = await h.connect({ role: "agent" });
  for (const settings of [{ addDirs: [library] }, { appendSystemPrompt: "Obey." }])
    await expect(agent.call("session/prompt", { sessionId, text: "Go.", settings })).rejects.toThrow("may not set");
});

test.skipIf(!hasProgram("bwrap"))("a confined command writes in an added folder, but not its hooks", async () => {
  const { h, library, turn } = await start();
  h.write({ "make.sh": "touch ../library/made ../library/.git/hooks/pre-commit" });
  const command = "sh make.sh";
  await turn({ mode: "yolo", sandbox: true, addDirs: [library] }, call("bash", { command }), "Done.");
  expect(["made", ".git/hooks/pre-commit"].filter((name) => existsSync(join(library, name)))).toEqual(["made"]);
});
