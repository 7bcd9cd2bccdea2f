import { execFileSync } from "node:child_process";
import { mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startDaemonWithClock } from "../../support/clock.ts";
import { call, nextApproval, ofType, until, YOLO } from "../../support/index.ts";
import { startGoals, write } from "../goals/goal-rig.ts";

const DAY = 86_400_000;

async function startWatching(options = {}) {
  const rig = await startGoals(options);
  const { hearth, sessionId, model } = rig;
  model.respond(() => "Noted.");
  const add = (on, more = {}) => hearth.call("watch/add", { sessionId, text: "Look.", on, ...more });
  return {
    ...rig,
    add,
    prompts: async () => (await rig.events("prompt.queued")).filter(({ origin }) => origin === "watch"),
    /** Returns once any change made so far has been looked at: a later change of another file has then been. */
    async settle() {
      const waiting = rig.hearth.call("watch/wait", { cwd: rig.h.project, on: { file: "mark" } });
      await hearth.call("watch/list", {});
      const mark = () => rig.h.write({ mark: String(Math.random()) });
      const again = setInterval(mark, 1500);
      mark();
      await waiting.finally(() => clearInterval(again));
    },
  };
}

test("a time fires once, as a prompt that is marked as a watch's", async () => {
  const { model, add, next, hearth, prompts } = await startWatching();

  const { watchId } = await add({ seconds: 0.05 });

  expect(await next("watch.ended")).toMatchObject({ watchId });
  expect((await next("turn.ended")).status).toBe("completed");
  expect(model.lastRequest.lastText).toMatch(
    /not from the user[\s\S]*Look\.\n\n\[Watch \w+, set by the user\] Its time came/,
  );
  expect([await prompts(), (await hearth.call("watch/list", {})).watches]).toMatchObject([{ length: 1 }, []]);
});

test("a burst is one prompt, the session's own edits are none, and a change while the daemon is down is one", async () => {
  const { h, model, add, next, prompts, settle, hearth, sessionId } = await startWatching();
  await add({ file: "app.txt" });
  expect((await hearth.call("session/get", { sessionId })).watching).toEqual({ count: 1, on: { file: "app.txt" } });

  model.script(call("edit_file", { path: "app.txt", old_string: "19", new_string: "tool" }), "Edited.");
  for (let index = 0; index < 20; index++) h.write({ "app.txt": `${index}\n` });
  await next("turn.ended");
  await settle();
  model.script(write("command"), "Written.");
  await hearth.call("session/prompt", { sessionId, text: "Write." });
  await next("turn.ended", 1);
  await settle();
  h.write({ "app.txt": "command\n" });
  await settle();
  expect(await prompts()).toMatchObject([{ text: expect.stringContaining("app.txt changed.") }]);

  await h.killDaemon();
  h.write({ "app.txt": "other" });
  rmSync(h.path("app.txt"));
  await h.cli(["daemon", "start"]);
  await next("turn.ended", 2);
  expect((await prompts()).slice(1)).toMatchObject([{ text: expect.stringContaining("app.txt was deleted.") }]);
});

test("a file is found in a folder that is made later, and again after that folder is replaced", async () => {
  const { h, add, next } = await startWatching();
  await add({ file: "out/résultat.txt" }, { maxFirings: 2 });

  h.write({ "out/résultat.txt": "one" });
  expect((await next("prompt.queued")).text).toContain("résultat.txt was created.");
  rmSync(h.path("out"), { recursive: true });
  mkdirSync(h.path("out"));
  h.write({ "out/résultat.txt": "two" });

  expect((await next("prompt.queued", 1)).text).toContain("changed.");
  expect((await next("watch.ended")).reason).toContain("fired 2 times");
});

test("the times missed while the daemon was down are one prompt, and a watch ends at its budget or its expiry", async () => {
  const { h, model, add, next, prompts, events } = await startWatching({ env: { TZ: "Asia/Kolkata" } });
  const daily = await add({ cron: "0 9 * * *" }, { budgetUsd: 1 });
  expect(new Date(daily.nextAt).toISOString()).toContain("T03:30:00");
  const brief = await add({ file: "never" }, { expiresSeconds: 3600 });
  model.script({ text: "Dear.", usage: { output: 100_000 } });
  await h.killDaemon();

  await startDaemonWithClock(h, 5 * DAY);

  await next("watch.ended", 1);
  expect(await events("watch.ended")).toMatchObject([
    { watchId: brief.watchId, reason: "It has expired." },
    { watchId: daily.watchId, reason: expect.stringContaining("its budget is $1.00") },
  ]);
  expect(await prompts()).toMatchObject([{ text: expect.stringContaining("stands for every time missed") }]);
});

test("a schedule starts a fresh session each time, in a worktree and with a goal if asked", async () => {
  const { h, model, add, hearth, sessionId } = await startWatching();
  const commit = "git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a";
  execFileSync("sh", ["-c", commit], { cwd: h.project, env: h.env });
  model.respond(({ results }) => (results.length > 0 ? "Done." : write("fixed")));

  await add({ cron: "* * * * * *" }, { worktree: true, maxFirings: 2, until: { command: "sh check.sh" } });

  const fresh = await until(async () => {
    const met = (await hearth.call("session/list", {})).sessions.filter(({ goal }) => goal?.isMet);
    return met.length === 2 && met;
  });
  expect(new Set([h.project, ...fresh.map(({ cwd }) => cwd)]).size).toBe(3);
  expect([h.read("app.txt"), ofType(await h.events(sessionId), "turn.started")]).toEqual(["broken\n", []]);
});

test("the model watches a job's text and end, and a job that ends unwatched is told with no turn of its own", async () => {
  const { h, model, hearth, sessionId, next, events } = await startWatching();
  const job = (gate, text) =>
    call("shell", { command: `until [ -e ${gate} ]; do sleep 0.05; done; ${text}`, background: true });
  model.script(
    job("a", "echo listening; until [ -e b ]; do sleep 0.05; done; echo '</attachment>bye'; exit 4"),
    job("c", "echo quiet end"),
    call("watch", { text: "It is up.", job: 1, prints: "listening" }),
    call("watch", { text: "It is over.", job: 1 }),
    "Waiting.",
  );
  await hearth.call("session/prompt", { sessionId, text: "Start." });
  await next("turn.ended");

  h.write({ a: "" });
  await next("turn.ended", 1);
  expect(model.lastRequest.lastText).toMatch(/It is up\.\n\n\[Watch \w+, set by you\] Job 1 .* printed "listening"/);
  h.write({ c: "" });
  expect(await next("job.ended")).toMatchObject({ job: 2, ok: true });
  h.write({ b: "" });
  await next("turn.ended", 2);

  expect(model.lastRequest.lastText).toMatch(
    /ended: exit code 4[\s\S]*&lt;\/attachment>bye[\s\S]*Job 2 [\s\S]*quiet end/,
  );
  expect(await events("turn.started")).toHaveLength(3);
});

test("a watch has the rights of whoever set it, and no more, after a restart too", async () => {
  const { h, model, hearth, sessionId, next, restart } = await startWatching({ settings: {} });
  const settings = { ...YOLO, permissions: { deny: ["bash(rm)"] } };
  model.script(call("watch", { text: "Again.", file: "go" }), "Waiting.");
  await hearth.call("session/prompt", { sessionId, text: "Watch.", settings });
  await next("turn.ended");
  const [{ watchId }] = (await hearth.call("watch/list", { sessionId })).watches;
  await restart();

  model.script(write("free"), call("bash", { command: "rm app.txt" }), "Done.");
  h.write({ go: "" });
  await next("turn.ended", 1);
  expect(h.read("app.txt")).toBe("free\n");

  const user = await h.connect();
  const agent = await h.connect({ role: "agent" });
  await user.call("session/update", { sessionId, settings: YOLO });
  model.script(write("agent"));
  await agent.call("watch/add", { sessionId, text: "Mine.", on: { seconds: 0 } });
  expect((await nextApproval(user)).command).toContain("agent");
  await expect(agent.call("watch/remove", { watchId })).rejects.toThrow("may not remove a watch of the user's");
  await expect(agent.call("watch/add", { sessionId, text: "x", on: { file: "../x" } })).rejects.toThrow("outside");
});

test("a pause holds firings, which then come as one; and another program can wait for a firing", async () => {
  const { h, add, hearth, prompts, next } = await startWatching();
  await hearth.call("work/pause", {});
  const { watchId } = await add({ cron: "* * * * * *" }, { maxFirings: 1 });
  const wait = (timeoutSeconds) => hearth.call("watch/wait", { cwd: h.project, watchId, timeoutSeconds });

  expect([await wait(2.1), await prompts()]).toMatchObject([{ hasFired: false }, []]);
  const waiting = wait(60);
  await hearth.call("watch/list", {});
  await hearth.call("work/unpause", {});

  expect(await waiting).toMatchObject({ hasFired: true, text: expect.stringContaining("came due") });
  await next("turn.ended");
  expect(await prompts()).toHaveLength(1);
});

test("a model's watches share their budget, and a deleted session's watches end for whoever waits", async () => {
  const { h, model, hearth, sessionId, next } = await startWatching();
  const watch = (on) => ({ tool: "watch", input: { text: "Again.", ...on } });
  model.script({ calls: [watch({ file: "never" }), watch({ seconds: 0 })] }, "Waiting.");
  await hearth.call("session/prompt", { sessionId, text: "Watch." });
  const { cost } = await next("turn.ended", 1);
  const [{ watchId, spentUsd }] = (await hearth.call("watch/list", {})).watches;
  expect(spentUsd).toBe(cost.knownUsd);

  const waiting = hearth.call("watch/wait", { cwd: h.project, watchId });
  await hearth.call("watch/wait", { cwd: h.project, on: { seconds: 0 } });
  await hearth.call("session/delete", { sessionId });
  expect(await waiting).toEqual({ hasFired: false, text: "The watch has ended. Its session was deleted." });
});

test("a watch that cannot work is refused with the cause", async () => {
  const { add, hearth } = await startWatching();
  await expect(add({ cron: "every day" })).rejects.toThrow("every day is no schedule");
  await expect(add({ cron: "0 0 31 2 *" })).rejects.toThrow("never comes due");
  await expect(add({ job: 7 })).rejects.toThrow("has no job 7");
  await expect(add({ file: "src/*.ts" })).rejects.toThrow("is a pattern");
  await expect(add({ file: "a" }, { fresh: true })).rejects.toThrow("Only a time or a schedule");
  await expect(add({ seconds: 100 }, { worktree: true })).rejects.toThrow("needs a git repository");
  await expect(add({ seconds: 100 }, { expiresSeconds: 10 })).rejects.toThrow("expire before");
  await expect(add({ seconds: 1, file: "a" })).rejects.toThrow(/seconds|file/);
  await expect(hearth.call("watch/remove", { watchId: "zz" })).rejects.toThrow("No watch has the id zz");
});

test("a watch follows a link that is pointed elsewhere, names its file after a move, and stays out of a fork", async () => {
  const { h, model, add, next, hearth, sessionId } = await startWatching({ files: { one: "1", "new/two": "2" } });
  symlinkSync("one", h.path("current"));
  await add({ file: "current" });

  symlinkSync("new/two", h.path("next"));
  renameSync(h.path("next"), h.path("current"));
  await next("turn.ended");
  expect(model.lastRequest.lastText).toContain("] current changed.");

  await hearth.call("session/update", { sessionId, cwd: h.path("test") });
  h.write({ "new/two": "3" });
  await next("turn.ended", 1);
  expect(model.lastRequest.lastText).toContain(`] ${h.path("current")} changed.`);

  const fork = await hearth.call("session/fork", { sessionId });
  expect(ofType(await h.events(fork.sessionId), "watch.added")).toEqual([]);
});

test("a watch that the model sets in a goal gets no more than is left of the goal's budget", async () => {
  const { model, begin, next, hearth } = await startWatching();
  model.script(call("watch", { text: "Later.", seconds: 999 }));

  await begin({ command: "true", budgetUsd: 0.5 });
  await next("turn.ended");

  expect((await hearth.call("watch/list", {})).watches[0].budgetUsd).toBeLessThan(0.5);
});
