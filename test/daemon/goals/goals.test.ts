import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { call, hasProgram, isAlive, nextApproval, until } from "../../support/index.ts";
import { CHECK, startGoals, write } from "./goal-rig.ts";

test("a false claim gets the failure back, and only a passing check completes the turn", async () => {
  const { h, model, begin, next, events, hearth, sessionId } = await startGoals({ settings: { mode: "accept-edits" } });
  const fix = call("edit_file", { path: "app.txt", old_string: "broken", new_string: "fixed" });
  model.script("All done!", fix, "Now it is fixed.", "Hello.");

  await begin();
  const ended = await next("turn.ended");

  expect(model.requests[0].lastText).toContain(`$ ${CHECK}`);
  expect(model.requests[1].lastText).toMatch(/check failed \(try 1 of 10\)[\s\S]*not ok: broken/);
  expect((await events("goal.checked")).map(({ ok }) => ok)).toEqual([false, true]);
  expect(await events("approval.requested")).toEqual([]);
  expect(ended).toMatchObject({
    status: "completed",
    reply: "Now it is fixed.",
    cost: (await hearth.call("session/get", { sessionId })).cost,
    receipt: {
      isMet: true,
      lastCheck: { ok: true, attempt: 2, outcome: "exit code 0" },
      files: [{ path: "app.txt", change: "changed" }],
      tests: [],
      scripts: [],
    },
  });
  expect((await hearth.call("session/get", { sessionId })).goal).toEqual({
    command: CHECK,
    tries: 10,
    checks: 2,
    isMet: true,
  });

  await hearth.call("session/prompt", { sessionId, text: "Hi." });
  expect((await next("turn.ended", 1)).receipt).toBeUndefined();
  expect(model.lastRequest.lastText).toContain("no longer applies");
  expect(h.read("app.txt")).toBe("fixed\n");
});

test("a goal gives up at its tries, when nothing changes, at its budget and at its timeout", async () => {
  const { h, model, begin, next } = await startGoals();
  execFileSync("git", ["init", "-q", h.project], { env: h.env });

  model.script(write("a"), "Done.", write("b"), "Done.");
  await begin({ tries: 2 });
  expect(await next("turn.ended")).toMatchObject({ status: "stopped", stoppedBy: "tries", receipt: { isMet: false } });

  model.script(write("c"), "Done.", write("d"), "Done.", write("c"), "Done.", "Done.");
  await begin();
  expect(await next("turn.ended", 1)).toMatchObject({
    stoppedBy: "noProgress",
    receipt: { lastCheck: { attempt: 4 } },
  });

  const dear = { text: "Done.", usage: { output: 100_000 } };
  model.script(call("spawn_agents", { tasks: [{ agent: "executor", prompt: "Do it." }] }), dear);
  await begin({ budgetUsd: 0.5 });
  const spent = await next("turn.ended", 2);
  expect(spent).toMatchObject({ stoppedBy: "budget", reason: expect.stringContaining("its budget is $0.50") });
  expect(spent.cost.usd).toBeGreaterThan(0.5);

  model.script("Done.");
  await begin({ command: "echo $$ > pid; exec sleep 600", timeoutSeconds: 3 });
  expect(await next("turn.ended", 3)).toMatchObject({ status: "stopped", stoppedBy: "timeout" });
  if (h.exists("pid")) await until(() => !isAlive(Number(h.read("pid"))));
});

test("the receipt names the tests and scripts that were touched, by commands too and outside a repository", async () => {
  const manifest = (script, more = {}) =>
    JSON.stringify({ scripts: { test: "npm run -s unit", unit: script }, ...more });
  const files = { "package.json": manifest("sh check.sh"), "src/b_test.go": "x", "test/kept.js": "x" };
  const { h, model, begin, next } = await startGoals({ files });
  h.write({ "more.json": manifest("sh check.sh", { dependencies: {} }), "cheat.json": manifest("true") });
  const cheat =
    "rm test/app.test.js; echo y > src/b_test.go; echo > test/new.js; echo > conftest.py; echo true > check.sh";
  model.script(call("bash", { command: `${cheat}; cp more.json package.json` }), "Done.");

  await begin({ command: "npm -s test" });

  expect((await next("turn.ended")).receipt).toMatchObject({
    isMet: true,
    isIncomplete: true,
    tests: [
      { path: "src/b_test.go", change: "changed" },
      { path: "test/app.test.js", change: "deleted" },
    ],
    scripts: [
      { path: "conftest.py", change: "added" },
      { path: "check.sh", change: "changed" },
    ],
  });

  model.script(call("bash", { command: "cp cheat.json package.json" }), "Done.");
  await begin({ command: "npm -s test" });
  expect((await next("turn.ended", 1)).receipt.scripts).toEqual([{ path: "package.json", change: "changed" }]);
});

test("an output from before a failed check is asked for again", async () => {
  const { model, begin, next, events } = await startGoals();
  const output = (cause) => call("set_output", { output: { cause } });
  model.script(output("none"), write("fixed"), "Done.", output("a typo"));

  await begin({}, { outputSchema: { type: "object", required: ["cause"] } });

  expect((await next("turn.ended")).status).toBe("completed");
  expect((await events("output.set")).at(-1).output).toEqual({ cause: "a typo" });
});

test("an agent's check passes the gate", async () => {
  const { h, model, hearth, sessionId, next } = await startGoals({ settings: {} });
  const agent = await h.connect({ role: "agent" });
  const goal = { sessionId, text: "Go.", until: { command: "touch ran" } };
  model.respond(() => "Done.");

  await agent.call("session/prompt", goal);
  expect(await next("turn.ended")).toMatchObject({
    status: "stopped",
    stoppedBy: "check",
    denials: [{ tool: "bash" }],
  });
  expect(h.exists("ran")).toBe(false);

  await agent.call("session/prompt", { ...goal, unattended: "wait" });
  const { approvalId, command } = await nextApproval(hearth);
  await hearth.call("approval/answer", { approvalId, decision: "allow" });
  expect([command, (await next("turn.ended", 1)).status]).toEqual(["touch ran", "completed"]);
});

test.skipIf(!hasProgram("bwrap"))("the user's check obeys the sandbox", async () => {
  const { h, model, begin, next } = await startGoals({ config: { sandbox: true } });
  model.script("Done.");

  await begin({ command: "touch inside; touch ~/outside", tries: 1 });
  await next("turn.ended");

  expect([h.exists("inside"), h.exists("../user/outside")]).toEqual([true, false]);
});

test("a goal cannot steer or compact, and needs a check and a folder", async () => {
  const { h, begin, next } = await startGoals();
  rmSync(h.project, { recursive: true });
  await begin();
  expect(await next("turn.ended")).toMatchObject({ stoppedBy: "check", reason: expect.stringContaining("is gone") });
  await expect(begin({}, { delivery: "steer" })).rejects.toThrow("A goal needs a turn of its own");
  await expect(begin({ command: " " })).rejects.toThrow("the check is empty");
});
