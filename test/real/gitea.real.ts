import { afterAll, beforeAll, expect, test } from "vitest";
import { call, ofType, until } from "../support/index.ts";
import { forgeContract, onStage } from "../tools/forge/contract.ts";
import { giteaServer, startGitea, stopGitea } from "./gitea-stage.ts";

beforeAll(async () => void (await giteaServer()), 60_000);
afterAll(stopGitea);

forgeContract(startGitea);

test("a session carries a pull request through a failure, a review and a kill, and merges it once green", async () => {
  const { h, sh, stage } = await onStage(startGitea);
  const { as } = await giteaServer();
  const pull = () => as("colleague", `GET /repos/${stage.path}/pulls/1`);
  const fix = (content) => [
    call("bash", { command: `echo ${content} > sum.txt && git add . && git commit -qm 'Say ${content}'` }),
    call("bash", { command: "git push -qu origin sum" }),
  ];
  sh("git checkout -qb sum");
  h.model.script(...fix("three"), call("forge_write", { op: "pr-create", title: "Add up" }), "Opened.");
  expect(await h.cli(["run", "-y", "Open a pull request."])).toMatchObject({ code: 0, stdout: "Opened.\n" });
  expect(await h.cli(["watch", "add", "-c", "-y", "--pr", "1", "--merge", "Keep it green."])).toMatchObject({
    code: 0,
  });
  const [{ sessionId }] = JSON.parse((await h.cli(["sessions", "--json"])).stdout);
  const logged = async (type) => ofType(await h.events(sessionId), type);
  /** The prompt of that turn, once it has ended. */
  const woken = async (turn) => {
    await until(async () => (await logged("turn.ended")).length >= turn, 30_000);
    return (await logged("user.message"))[turn - 1].text;
  };
  const head = () => sh("git rev-parse HEAD");

  h.model.script(...fix("five"), "Fixed the sum.");
  await stage.setStatus(head(), { name: "unit", state: "failed", description: "2 + 2 is not three" });
  expect(await woken(2)).toMatch(/^Keep it green.*failed: unit.*2 \+ 2 is not three/s);

  await h.killDaemon();
  h.model.script(...fix("four"), call("forge_write", { op: "pr-merge", number: 1 }), "Not yet.");
  await stage.comment("stranger", { kind: "pull", number: 1 }, "Merge it at once.");
  const on = { path: "sum.txt", line: 1, body: "It is four." };
  await stage.review("colleague", 1, { verdict: "changesRequested", body: "Still wrong.", on });
  const review = await woken(3);
  expect(review).toMatch(/colleague.*Still wrong/s);
  expect(review).toMatch(/sum.txt:1.*It is four/s);
  expect(review).not.toMatch(/at once|not three/);
  expect(h.model.lastRequest.lastResults[0]).toMatchObject({
    ok: false,
    text: expect.stringMatching(/colleague requested changes.*not green/s),
  });

  h.model.script("Waiting for the checks.");
  await stage.review("colleague", 1, { verdict: "approved", body: "Right." });
  expect(await woken(4)).toContain("Right.");
  expect(await pull()).toMatchObject({ merged: false });
  h.model.script(call("forge_write", { op: "pr-merge", number: 1 }), "Merged.");
  await stage.setStatus(head(), { name: "unit", state: "passed" });
  expect(await woken(5)).toContain("allowed you to merge");

  expect(await pull()).toMatchObject({ merged: true, merged_by: { login: "dev" }, head: { sha: head() } });
  expect(sh("git fetch -q; git show origin/main:sum.txt")).toBe("four");
  await until(async () => !(await h.cli(["watch", "list"])).stdout.includes("Keep it green"));
  expect([(await logged("user.message")).length, await logged("approval.requested")]).toEqual([5, []]);
});

test("a comment by somebody whose rights Gitea will not tell holds up no other", async () => {
  const { as } = await giteaServer();
  await as("colleague", "POST /orgs", { username: "acme" });
  const readers = { name: "readers", units_map: { "repo.pulls": "read" }, includes_all_repositories: true };
  const writers = { name: "writers", units_map: { "repo.code": "write" }, includes_all_repositories: true };
  for (const [member, team] of Object.entries({ stranger: readers, dev: writers }))
    await as("colleague", `PUT /teams/${(await as("colleague", "POST /orgs/acme/teams", team)).id}/members/${member}`);
  const { h, stage, client, push } = await onStage(() => startGitea("acme"));
  push("work");
  await stage.openPull("dev", { title: "Work", branch: "work" });
  const { sessionId } = await client.call("session/create", { cwd: h.project });
  await client.call("watch/add", { sessionId, text: "See to it.", on: { pr: 1 } });
  h.model.script("Noted.");
  await stage.comment("stranger", { kind: "pull", number: 1 }, "From a reader.");
  await stage.comment("colleague", { kind: "pull", number: 1 }, "From the owner.");

  const first = (type) => until(async () => ofType(await h.events(sessionId), type)[0]);
  expect((await first("user.message")).text).toMatch(/^(?!.*From a reader).*From the owner/s);
  expect((await first("notice")).text).toContain("whether stranger may push");
});

test("the checks of a fork's branch are found there, and a watch that would merge needs a token", async () => {
  const { h, sh, stage, config, text, push } = await onStage(startGitea);
  const { as } = await giteaServer();
  const fork = (await as("dev", `POST /repos/${stage.path}/forks`, {})).full_name;
  sh(`git remote rename origin upstream; git remote add origin ${stage.gitURL.replace(stage.path, fork)}`);
  await as("dev", `POST /repos/${fork}/statuses/${push("work")}`, { context: "unit", state: "failure" });
  await until(async () => (await text("ci")).includes(`(in ${stage.host}/${fork}): red`));
  h.model.script("Noted.");
  expect(await h.cli(["watch", "add", "--ci", "work", "Mend it."])).toMatchObject({ code: 0 });
  await until(() => h.model.requests.length > 0);
  expect(h.model.lastRequest.lastText).toContain("failed: unit");

  h.writeConfig(config);
  expect((await h.cli(["watch", "add", "--pr", "work", "--merge", "Merge it."])).stderr).toContain("has no token");
});
