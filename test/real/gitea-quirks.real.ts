// Where Gitea's API says less than it seems to.
import { afterAll, beforeAll, expect, test } from "vitest";
import { transportFor } from "../../tools/forge/api/transport.ts";
import { openGitea } from "../../tools/forge/gitea/forge.ts";
import { until } from "../support/processes.ts";
import { giteaServer, PAGE_CAP, startGitea, stopGitea } from "./gitea-stage.ts";

let server: Awaited<ReturnType<typeof giteaServer>>;
beforeAll(async () => {
  server = await giteaServer();
}, 60_000);
afterAll(stopGitea);

function forgeOf(person, path) {
  const { host, apiURL, tokens } = server;
  const account = { host, apiURL, kind: "gitea", token: { value: tokens[person], source: "a test" }, howToSignIn: "" };
  return openGitea({ apiURL, path, fetch: transportFor(account, fetch, new AbortController().signal) });
}

async function commitFile(path, file, content, branches) {
  const body = { ...branches, content: Buffer.from(content).toString("base64") };
  return (await server.as("dev", `POST /repos/${path}/contents/${file}`, body)).commit.sha;
}

test("a failure beyond the last full page is seen, and neither a draft nor a push is a conflict", async () => {
  const stage = await startGitea();
  const forge = forgeOf("dev", stage.path);
  const head = await commitFile(stage.path, "a.txt", "a\n", { new_branch: "fix/é" });
  expect(await forge.commitOf("fix/é")).toBe(head);
  await stage.setStatus(head, { name: "oldest", state: "failed" });
  for (let index = 0; index < 2 * PAGE_CAP; index++)
    await stage.setStatus(head, { name: `n${index}`, state: "passed" });
  await server.as("dev", `POST /repos/${stage.path}/statuses/${head}`, { context: "odd", state: "warning" });
  const states = (await forge.checks(head)).map(({ state }) => state);
  expect(states).toEqual([...Array(2 * PAGE_CAP).fill("passed"), "unknown", "failed"]);

  await forge.createPull({ title: "One", body: "", branch: "fix/é", base: "main", isDraft: true });
  await forge.editPull(1, { title: "Two" });
  expect(await forge.pull(1)).toMatchObject({ title: "Two", isDraft: true, mergeable: "clean" });
  await commitFile(stage.path, "b.txt", "b\n", { branch: "main" });
  expect(await forge.pull(1)).toMatchObject({ mergeable: "blocked" });
  await forge.editPull(1, { isDraft: false });
  await commitFile(stage.path, "c.txt", "c\n", { branch: "fix/é" });
  for (let look = 0; look < 20; look++) expect((await forge.pull(1)).mergeable).toBe("clean");
  await expect(forge.merge(1, head, "merge")).rejects.toMatchObject({ failure: "refused" });

  const on = { path: "a.txt", line: 1, body: "Why?" };
  await stage.review("colleague", 1, { verdict: "changesRequested", body: "No.", on });
  await server.as("colleague", `POST /repos/${stage.path}/pulls/1/reviews/1/dismissals`, { message: "Settled." });
  const id = await forge.reply(1, (await forge.threads(1))[0], "Because.");
  expect(await forge.threads(1)).toMatchObject([{ path: "a.txt", line: 1, remarks: [{ body: "Why?" }, { id }] }]);
  expect((await forge.remarks({ kind: "pull", number: 1 })).flatMap(({ verdict }) => verdict ?? [])).toEqual([
    "commented",
  ]);
  expect(await forge.pullsFrom("fix/é")).toMatchObject([{ number: 1, reviewers: [] }]);
  await server.as("dev", `POST /repos/${stage.path}/pulls/1/reviews`, { event: "PENDING", body: "Private." });
  await expect(forge.reply(1, (await forge.threads(1))[0], "More.")).rejects.toThrow("would also publish");

  await stage.openIssue("dev", { title: "Plain" });
  expect(await forge.issues(5, { label: "absent" })).toEqual({ items: [], total: 0 });
  expect(await forge.latestRelease()).toBeUndefined();
});

test("who may push is told to a token with only write access, and is never guessed", async () => {
  const { as } = server;
  const answers = (asker, path) =>
    Promise.all(
      ["colleague", "dev", "stranger"].map((name) =>
        forgeOf(asker, path)
          .canWrite(name)
          .catch((error) => error.failure),
      ),
    );
  const { path } = await startGitea();
  await as("colleague", `PUT /repos/${path}/collaborators/stranger`, { permission: "read" });
  expect(await answers("dev", path)).toEqual([true, true, false]);

  await as("colleague", "POST /orgs", { username: "acme" });
  await as("colleague", "POST /orgs/acme/repos", { name: "app" });
  const team = async (name, code, member) => {
    const units_map = { "repo.code": code, "repo.pulls": "write" };
    const { id } = await as("colleague", "POST /orgs/acme/teams", { name, units_map, includes_all_repositories: true });
    await as("colleague", `PUT /teams/${id}/members/${member}`);
  };
  await team("writers", "write", "dev");
  expect(await answers("dev", "acme/app")).toEqual([true, true, false]);
  await team("readers", "read", "stranger");
  expect(await answers("dev", "acme/app")).toEqual([true, true, "forbidden"]);
  expect(await answers("colleague", "acme/app")).toEqual([true, true, false]);
});

test("a job of Actions is found from its status, with its log", async () => {
  const { path } = await startGitea();
  const [owner, writer] = [forgeOf("colleague", path), forgeOf("dev", path)];
  expect(await owner.hasCi(await owner.commitOf("main"))).toBe(false);
  const workflow = "name: CI\non: push\njobs:\n  unit:\n    runs-on: here\n    steps:\n      - run: npm test\n";
  const head = await commitFile(path, ".gitea/workflows/ci.yml", workflow, { branch: "main" });
  expect(await owner.hasCi(head)).toBe(true);
  const waiting = await until(async () => (await owner.checks(head))[0]);
  expect(waiting).toMatchObject({ name: "CI / unit (push)", state: "queued", run: { name: "CI" } });
  expect(await writer.job(waiting.jobId)).toMatchObject({ log: "", note: expect.stringContaining("not started") });

  // conda-forge has no runner, so the test speaks the runner's side.
  const asRunner = async (method, body, { uuid = "", token = "" } = {}) => {
    const headers = { "content-type": "application/json", "x-runner-uuid": uuid, "x-runner-token": token };
    const url = `http://${server.host}/api/actions/runner.v1.RunnerService/${method}`;
    return (await fetch(url, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };
  const { token } = await server.as("colleague", `POST /repos/${path}/actions/runners/registration-token`);
  const { runner } = await asRunner("Register", { name: "runner", token, labels: ["here"] });
  const { task } = await asRunner("FetchTask", {}, runner);
  const time = new Date().toISOString();
  const rows = ["npm test", "AssertionError: 1 is not 2"].map((content) => ({ time, content }));
  await asRunner("UpdateLog", { taskId: task.id, rows, noMore: true }, runner);
  await asRunner("UpdateTask", { state: { id: task.id, result: "RESULT_FAILURE", stoppedAt: time } }, runner);

  expect(await writer.checks(head)).toMatchObject([{ state: "failed", jobId: waiting.jobId }]);
  expect(await writer.run(waiting.run.id)).toMatchObject({ commit: head, checks: [{ name: "unit", state: "failed" }] });
  expect(await writer.job(waiting.jobId)).toMatchObject({
    state: "failed",
    log: "npm test\nAssertionError: 1 is not 2",
  });
  await expect(writer.rerunFailed(waiting.run.id)).rejects.toMatchObject({ failure: "unsupported" });

  // In a second repository, run 1 is not the run with the id 1.
  const other = (await startGitea()).path;
  const second = await commitFile(other, ".gitea/workflows/ci.yml", workflow, { branch: "main" });
  expect((await until(async () => (await forgeOf("colleague", other).checks(second))[0])).jobId).toBeDefined();
  expect(await forgeOf("dev", other).checks(second)).toEqual([expect.not.objectContaining({ jobId: waiting.jobId })]);
});
