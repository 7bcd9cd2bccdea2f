import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { Forge } from "../../../tools/forge/api/forge.ts";
import { transportFor } from "../../../tools/forge/api/transport.ts";
import { openGitHub } from "../../../tools/forge/github/forge.ts";
import { Reply } from "./github-server.ts";
import { type GitHubStage, startGitHub } from "./github-stage.ts";

function fetchOn({ host, apiURL, kind, token }: GitHubStage, value = token) {
  const account = { host, apiURL, kind, token: { value, source: "GH_TOKEN" }, howToSignIn: "sign in" };
  return transportFor(account, fetch, new AbortController().signal);
}

test("the mock fails on what GitHub's descriptions do not allow", async () => {
  const stage = await startGitHub();
  const send = (path: string, body?: object) =>
    fetchOn(stage)(stage.apiURL + path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {});
  await send("/repos/dev/app/pulls?state=merged");
  await send("/repos/dev/app/issues", { title: "A", colour: "red" });
  await send("/graphql", { query: "{ viewer { shoeSize } }" });
  await send(`/repos/dev/app/check-runs/${stage.ci.addCheckRun("abc", { conclusion: "fine" }).id}`);
  await expect(stage.close()).rejects.toThrow(/state must be.*no field colour.*shoeSize.*reply\/conclusion/s);
});

describe("what only GitHub has, on an Enterprise Server with small pages", () => {
  let stage: GitHubStage;
  let forge: Forge;
  let head: string;
  const pull = { kind: "pull", number: 1 } as const;
  const open = (token?: string, path = stage.path) =>
    openGitHub({ apiURL: stage.apiURL, path, fetch: fetchOn(stage, token) });
  const states = async (commit = head) =>
    (await forge.checks(commit)).map(({ name, state }) => `${name}: ${state}`).sort();
  const job = (name: string, fails = false) => ({ name, steps: [{ name: "Test", output: "", fails }] });
  const failure = (failure: string, words: string) => ({ failure, message: expect.stringContaining(words) });

  beforeEach(async () => {
    stage = await startGitHub({ isEnterprise: true });
    stage.server.pageSize = 2;
    forge = open();
    const { git } = stage.project;
    const treeOf = (entry: string): string => git.git(["mktree"], `${entry}\n`);
    const workflows = treeOf(`100644 blob ${git.git(["rev-parse", "main:README.md"])}\tci.yml`);
    const tree = treeOf(`040000 tree ${treeOf(`040000 tree ${workflows}\tworkflows`)}\t.github`);
    head = git.git(["commit-tree", tree, "-p", "main", "-m", "Add CI"]);
    git.git(["branch", "fix/é#1", head]);
    await forge.createPull({ title: "Fix", body: "", branch: "fix/é#1", base: "main", isDraft: false });
  });
  afterEach(() => stage.close());

  test("refs, rights and pull requests are read, whoever and whatever has been deleted", async () => {
    expect([await forge.commitOf("fix/é#1"), await forge.hasCi(head), await forge.hasCi("main")]).toEqual([
      head,
      true,
      false,
    ]);
    await expect(forge.commitOf("nothing")).rejects.toMatchObject(failure("notFound", "Is it pushed?"));
    expect(await Promise.all(["colleague", "stranger", "app[bot]"].map(forge.canWrite))).toEqual([true, false, false]);
    expect((await forge.repository()).mergeMethods).toEqual(["merge", "squash"]);
    expect(await forge.latestRelease()).toBeUndefined();
    await expect(open(undefined, "dev/gone").latestRelease()).rejects.toMatchObject({ failure: "notFound" });
    await expect(forge.issue(1)).rejects.toMatchObject(failure("notFound", "Use pr:1"));
    await forge.editPull(1, { isDraft: true, title: "Mend" });
    expect(await forge.pullsFrom("fix/é#1")).toMatchObject([
      { title: "Mend", body: "", isDraft: true, isFromFork: false },
    ]);
    await forge.editPull(1, { isDraft: false });
    await expect(forge.merge(1, "0".repeat(40), "merge")).rejects.toMatchObject(failure("refused", "was modified"));

    const real = await (await fetchOn(stage)(`${stage.apiURL}/repos/dev/app/pulls/1`)).json();
    stage.server.intercept = () =>
      new Reply(200, { ...real, user: null, mergeable: null, head: { ...real.head, repo: null } });
    expect(await forge.pull(1)).toMatchObject({
      author: "ghost",
      isFromFork: true,
      mergeable: "unknown",
      mergeCommit: undefined,
    });
  });

  test("lists are whole, without drafts or the empty review around a reply", async () => {
    for (const name of ["a", "b", "c"]) {
      await stage.openIssue("colleague", { title: name, labels: [name, "all"] });
      await stage.review("colleague", 1, { verdict: "commented", body: "", on: { path: name, line: 1, body: name } });
    }
    stage.project.review("dev", 1, "PENDING", "Draft.", { path: "a", line: 2, body: "Draft." });
    expect(await forge.issues(1)).toMatchObject({ items: [{ title: "c" }], total: 3 });
    expect(await forge.issues(5, { label: "b" })).toMatchObject({ items: [{ title: "b" }], total: 1 });
    expect((await forge.labels()).map(({ name, open }) => name + open)).toEqual(["a1", "all3", "b1", "c1"]);
    const last = (await forge.threads(1))[2];
    const replies = [await forge.reply(1, last, "d"), await forge.reply(1, last, "e")];
    const remarks = await forge.remarks(pull);
    expect(remarks.map(({ body }) => body)).toEqual([..."abcde"]);
    expect(remarks.slice(3).map(({ id }) => id)).toEqual(replies);
    expect((await forge.threads(1)).flatMap((thread) => thread.remarks)).toEqual(remarks);

    stage.server.pageSize = 100;
    const issue = { kind: "issue", number: 2 } as const;
    for (let count = 0; count < 100; count++) stage.project.comment(undefined, 2, "More.");
    await forge.remarks(issue);
    await stage.comment("colleague", issue, "On a new page.");
    expect((await forge.remarks(issue))[100]).toMatchObject({ body: "On a new page." });
    expect(stage.server.requests.slice(-2).map(({ status }) => status)).toEqual([304, 200]);
  });

  test("no run, page or conclusion goes missing from the checks", async () => {
    const { ci, server } = stage;
    ci.addRun(head, [job("title", true), job("unit", true), job("slow")]);
    ci.checkRuns.at(-1).conclusion = "cancelled";
    ci.addRun(head, [job("title"), job("slow")]);
    ci.checkRuns.at(-1).conclusion = "skipped";
    ci.addRun(head, [job("optional", true)], { workflow_id: 2, conclusion: "success" });
    ci.addRun(head, [job("build")], { workflow_id: 3, name: "Between jobs", status: "in_progress", conclusion: null });
    ci.addRun(head, [], { workflow_id: 4, name: "Broken", conclusion: "startup_failure" });
    ci.addRun(head, [], { workflow_id: 5, name: "New", conclusion: "unheard_of" });
    const held = ci.addRun(head, [], { workflow_id: 6, name: "Fork", conclusion: "action_required" });
    for (const name of ["x", "y", "z"]) ci.setStatus(head, { name, state: name === "z" ? "error" : "passed" });
    expect(await states()).toEqual([
      ...["Between jobs: running", "Broken: failed", "Fork: awaitingApproval", "New: unknown", "build: passed"],
      ...[
        "optional: skipped",
        "slow: cancelled",
        "slow: skipped",
        "title: passed",
        "unit: failed",
        "x: passed",
        "y: passed",
        "z: failed",
      ],
    ]);
    expect(await forge.run(String(held.id))).toMatchObject({ commit: head, checks: [{ state: "awaitingApproval" }] });

    const isLater = (url: URL): boolean => url.pathname.endsWith("/runs") && url.searchParams.has("page");
    for (const reply of [new Reply(404, {}), new Reply(200, { total_count: 7, workflow_runs: [] })]) {
      server.intercept = (url) => isLater(url) && reply;
      await expect(states()).rejects.toMatchObject(failure("unsure", "gave only"));
    }
  });

  test("a job gives its failing step, and another app's check run its summary", async () => {
    const steps = [
      { name: "Install", output: "added 3 packages" },
      { name: "Test", output: "\x1b[31m1 is not 2\x1b[0m", fails: true },
      { name: "Upload", output: "uploaded" },
    ];
    await stage.addRun(head, [{ name: "unit", steps }]);
    const [{ jobId }] = await forge.checks(head);
    const log = "Run Test\nTest\n1 is not 2\nerror: Process completed with exit code 1.";
    expect(await forge.job(jobId)).toMatchObject({ state: "failed", step: "Test", log });
    expect(stage.server.requests.slice(-2)).toMatchObject([
      { status: 302, hasToken: true },
      { status: 200, hasToken: false },
    ]);
    stage.server.logs.clear();
    expect(await forge.job(jobId)).toMatchObject({ log: "", note: expect.stringContaining("expired") });

    const annotations = [{ path: "a.ts", start_line: 3, annotation_level: "failure", message: "Unused." }];
    const { id } = stage.ci.addCheckRun(head, { conclusion: "failure", output: { summary: "1 problem" }, annotations });
    expect(await forge.job(String(id))).toMatchObject({ state: "failed", log: "1 problem\na.ts:3: failure: Unused." });
  });

  test("a rate limit, an expired token and a missing scope are told apart, in REST and in GraphQL", async () => {
    await expect(open("expired").me()).rejects.toMatchObject(failure("token", "GH_TOKEN, which may have expired"));
    const reset = Math.floor(Date.now() / 1000) + 3600;
    const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(reset) };
    const limited = { failure: "rateLimit", facts: { retryAt: reset * 1000 } };
    const scopes = { "x-accepted-oauth-scopes": "repo", "x-oauth-scopes": "gist" };
    const errors = (type: string) => ({ errors: [{ type, message: "It needs ['repo']" }] });
    for (const [reply, expected] of [
      [new Reply(403, { message: "API rate limit exceeded" }, spent), limited],
      [new Reply(200, errors("RATE_LIMITED"), spent), limited],
      [new Reply(403, { message: "Forbidden" }, scopes), failure("forbidden", "the scope repo")],
      [new Reply(200, errors("INSUFFICIENT_SCOPES")), failure("forbidden", "['repo']")],
      [new Reply(200, "<html>"), failure("unsure", "not what GitHub's API gives")],
    ]) {
      stage.server.intercept = () => reply;
      await expect(reply.status === 200 ? forge.labels() : forge.pull(1)).rejects.toMatchObject(expected);
    }
  });
});
