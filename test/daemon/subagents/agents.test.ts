import { expect, test } from "vitest";
import { openChat } from "../../client/tui/chat.ts";
import { startDaemonWithHeldTimer } from "../../support/clock.ts";
import {
  call,
  deferred,
  hasTmux,
  nextApproval,
  ofType,
  startHearth,
  startSession,
  until,
  untilIdle,
  YOLO,
} from "../../support/index.ts";

const spawn = (...tasks) =>
  call("spawn_agents", { tasks: tasks.map(([agent, prompt, more]) => ({ agent, prompt, ...more })) });
const bash = (command) => call("bash", { command });
const FILES = { "a.js": "export const a = 1;\n", "b.js": "export const b = 2;\n" };

/** Each conversation follows the steps listed under the first line of its first prompt. */
function byTask(model, scripts) {
  model.respond((request) => {
    const step = scripts[request.userTexts[0].split("\n")[0]].shift();
    return typeof step === "function" ? step(request) : step;
  });
  return (task) => model.requests.filter((request) => request.userTexts[0].startsWith(task));
}

function orchestrate(model) {
  const bothAsked = { a: deferred(), b: deferred() };
  const reading = (name, other) => [
    call("read_file", { path: `${name}.js` }),
    () => {
      bothAsked[name].resolve();
      return { text: `${name}.js exports ${name}.`, hold: bothAsked[other].promise };
    },
  ];
  return byTask(model, {
    "Raise a": [
      spawn(["file-picker", "Find the constants"]),
      spawn(["reader", "Explain a.js"], ["reader", "Explain b.js"]),
      spawn(["executor", "Set a to 3", { include_context: true }]),
      spawn(["reviewer", "Review the change"]),
      "a is now 3.",
    ],
    "Find the constants": [call("glob", { pattern: "*.js" }), "a.js and b.js."],
    "Explain a.js": reading("a", "b"),
    "Explain b.js": reading("b", "a"),
    "Set a to 3": [call("edit_file", { path: "a.js", old_string: "1", new_string: "3" }), "Changed a.js:1."],
    "Review the change": [call("write_file", { path: "review.txt", content: "x" }), "It is sound."],
  });
}

test("an orchestrated task finds, reads in parallel, edits and reviews, as one turn to pay for and undo", async () => {
  const { h, hearth, model, session } = await startSession({
    files: FILES,
    config: { agentModels: { reader: "claude-sonnet-5-6" } },
  });
  const requestsOf = orchestrate(model);
  const asked = [];
  const result = await session.send("Raise a", { onApproval: (approval) => asked.push(approval) && "allow" });
  expect(result).toMatchObject({ status: "completed", text: "a is now 3." });
  expect(asked).toMatchObject([
    { agent: expect.stringMatching(/^executor \w{8}$/), diff: expect.stringContaining("+export const a = 3;") },
  ]);
  expect(model.lastRequest.results[1].text).toMatch(
    /^--- reader --- ok\na\.js exports a\.\n\[To prompt .*\]\n--- reader --- ok\nb\.js exports b\.\n\[To prompt .*\]$/,
  );

  expect(requestsOf("Explain")[0]).toMatchObject({ model: "claude-sonnet-5-6", userTexts: ["Explain a.js"] });
  expect(requestsOf("Set a")[0].lastText).toMatch(/Raise a.*b\.js exports b/s);
  expect(requestsOf("Review")[0].lastText).toContain("+export const a = 3;");
  expect(requestsOf("Review")[1].results[0].text).toContain("There is no tool write_file");

  const { sessions: children } = await hearth.call("session/list", { parentId: session.id });
  expect(children).toHaveLength(5);
  expect((await hearth.call("session/list", {})).sessions).toMatchObject([{ sessionId: session.id }]);
  expect((await hearth.call("session/list", { query: "constants" })).sessions).toContainEqual(
    expect.objectContaining({ title: "file-picker: Find the constants" }),
  );
  const { total } = await hearth.call("usage/report", {});
  expect(total.requests).toBe(15);
  const own = (await hearth.call("usage/report", { sessionId: session.id })).total.cost;
  for (const cost of [result.cost, own, (await session.info()).cost]) expect(cost.usd).toBeCloseTo(total.cost.usd, 9);

  await hearth.call("session/undo", { sessionId: session.id });
  expect(h.read("a.js")).toBe(FILES["a.js"]);
  await hearth.call("session/delete", { sessionId: session.id });
  await expect(hearth.openSession(children[0].sessionId)).rejects.toThrow("No session");
});

test.skipIf(!hasTmux)("the same task reads well in the terminal", async () => {
  const { h, model } = await startSession({ files: FILES });
  orchestrate(model);
  const terminal = await openChat(h);
  terminal.send("Raise a");
  await terminal.waitFor(/\? executor \w{8}: edit a\.js.*Allow\?/s);
  terminal.type("y");
  const screen = await terminal.waitFor("a is now 3.");
  expect(screen).toMatch(
    /↳ reader \w{8} Explain a\.js\n↳ reader \w{8} Explain b\.js\n✓ 2 sub-agents.*\n {2}✓ reader · a\.js exports a\./,
  );
});

test("a child has no right that its parent lacks, and one that fails is a result", async () => {
  const { h, model, session } = await startSession({ disableTools: ["bash"] });
  const requestsOf = byTask(model, {
    go: [
      spawn(["executor", "act"], ["thinker", "fail"]),
      spawn(["orchestrator", "x"]),
      spawn(...Array(9).fill(["reader", "x"])),
      "Done.",
    ],
    act: [
      { calls: [...bash("touch ran").calls, ...call("write_file", { path: "w", content: "" }).calls] },
      "Could not.",
    ],
    fail: [{ error: { status: 400, message: "no such luck" } }],
  });
  expect((await session.send("go")).status).toBe("completed");
  expect(requestsOf("act")[1].results.map(({ text }) => text)).toEqual([
    expect.stringContaining("no tool bash"),
    expect.stringContaining("needs approval"),
  ]);
  expect(requestsOf("fail")[0].tools).toEqual([]);
  expect(model.lastRequest.results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/executor --- ok.*thinker --- failed\nIt failed: .*no such luck/s),
    expect.stringContaining("cannot be spawned"),
    expect.stringContaining("<=8"),
  ]);
  expect([h.exists("ran"), h.exists("w")]).toEqual([false, false]);
});

test("a child spends its parent's budget", async () => {
  const { model, session } = await startSession({ settings: { sessionBudgetUsd: 1 } });
  const dear = (reply) => ({ ...reply, usage: { input: 150_000 } });
  const requestsOf = byTask(model, { go: [dear(spawn(["reader", "read"]))], read: [dear(call("list_dir"))] });
  expect(await session.send("go")).toMatchObject({ status: "stopped", reason: expect.stringContaining("budget") });
  expect(requestsOf("read")).toHaveLength(1);
});

test("siblings are held until the first response begins, or for two seconds", async () => {
  const h = await startHearth();
  const twoSeconds = await startDaemonWithHeldTimer(h, 2000);
  const session = await (await h.connect()).createSession({ cwd: h.project });
  const [first, never] = [deferred(), deferred()];
  const requestsOf = byTask(h.model, {
    go: [
      spawn(["reader", "first"], ["reader", "held"], ["thinker", "other"]),
      spawn(["reader", "stuck"], ["reader", "impatient"]),
      "Done.",
    ],
    first: [{ text: "1", hold: first.promise }],
    held: ["2"],
    other: ["3"],
    stuck: [() => twoSeconds.release() ?? { text: "4", hold: never.promise }],
    impatient: [() => never.resolve() ?? "5"],
  });
  const sent = session.send("go");
  await until(() => requestsOf("first")[0] && requestsOf("other")[0]);
  expect(requestsOf("held")).toEqual([]);
  first.resolve();
  expect((await sent).text).toBe("Done.");
  expect(requestsOf("held")[0].body.system).toEqual(requestsOf("first")[0].body.system);
});

test("a cancel reaches the children and their commands, and their progress reaches the parent", async () => {
  const { h, hearth, model, session } = await startSession({ settings: YOLO });
  byTask(model, { go: [spawn(["executor", "wait"]), "Again."], wait: [bash("echo $$ > pid; exec sleep 60")] });
  let progress = "";
  const sent = session.send("go", { onDelta: ({ text }) => (progress += text) });
  const pid = await until(() => Number(h.read("pid")));
  await until(() => /executor \w{8}: \$ echo/.test(progress));
  await session.cancel();
  expect((await sent).status).toBe("cancelled");
  expect(() => process.kill(pid, 0)).toThrow();
  expect((await hearth.call("session/list", { parentId: session.id })).sessions).toMatchObject([{ state: "idle" }]);
  expect((await session.send("more")).text).toBe("Again.");
});

test.each(["SIGKILL", "SIGTERM"])(
  "two children's approvals outlive a %s, and answering them finishes the turn",
  async (signal) => {
    const { h, hearth, model, session, sessionId } = await startSession();
    byTask(model, {
      go: [spawn(["executor", "one"], ["executor", "two"], ["reader", "quick"]), "All done."],
      one: [bash("echo 1 >> one"), "One."],
      two: [bash("echo 2 >> two"), "Two."],
      quick: ["Quick."],
    });
    await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
    const open = async () => (await hearth.call("approval/list", { sessionId })).approvals;
    await until(
      async () => (await open()).length === 2 && ofType(await h.events(sessionId), "agent.finished").length === 1,
    );
    await h.killDaemon(signal);
    expect((await session.info()).state).toBe("waiting");

    for (const { approvalId, sessionId: childId } of await open()) {
      await hearth.call("approval/answer", { approvalId, decision: "allow" });
      await untilIdle(hearth, childId);
    }
    await untilIdle(hearth, sessionId);
    expect([h.read("one"), h.read("two")]).toEqual(["1\n", "2\n"]);
    expect(model.lastRequest.results[0].text).toMatch(/ok\nOne\..*ok\nTwo\..*ok\nQuick\./s);
    expect(ofType(await h.events(sessionId), "agent.finished")).toHaveLength(3);
  },
);

test.each(["parent", "child"])("after a kill, cancelling the %s leaves nothing waiting", async (which) => {
  const { h, hearth, model, sessionId } = await startSession();
  byTask(model, { go: [spawn(["executor", "one"])], one: [bash("touch ran")] });
  await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  const childId = (await nextApproval(hearth)).sessionId;
  await h.killDaemon();
  await hearth.call("session/get", { sessionId });
  await hearth.call("session/cancel", { sessionId: which === "parent" ? sessionId : childId });
  await Promise.all([untilIdle(hearth, sessionId), untilIdle(hearth, childId)]);
  expect(ofType(await h.events(sessionId), "approval.resolved")).toMatchObject([{ decision: "withdrawn" }]);
});
