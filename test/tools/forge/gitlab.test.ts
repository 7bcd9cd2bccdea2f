import { afterEach, beforeEach, describe, expect, test } from "vitest";
import type { Check, Forge } from "../../../tools/forge/api/forge.ts";
import { transportFor } from "../../../tools/forge/api/transport.ts";
import { openGitLab } from "../../../tools/forge/gitlab/forge.ts";
import { type MockJob, traceOf } from "./gitlab-ci.ts";
import { Refusal } from "./gitlab-server.ts";
import { FORK_ID, type GitLabStage, startGitLab } from "./gitlab-stage.ts";

describe("what only GitLab has", () => {
  let stage: GitLabStage;
  let forge: Forge;
  let head: string;
  const pull = { kind: "pull", number: 1 } as const;
  const commit = (...parents: string[]): string =>
    stage.project.git.git([
      "commit-tree",
      "main^{tree}",
      ...parents.flatMap((parent) => ["-p", parent]),
      "-m",
      "Change",
    ]);
  const statesOf = (checks: Check[]): string[] => checks.map(({ name, state }) => `${name}: ${state}`).sort();
  const job = (name: string, status: string, more?: Partial<MockJob>): MockJob => ({ name, status, ...more });

  beforeEach(async () => {
    stage = await startGitLab();
    const { host, apiURL, path } = stage;
    const account = {
      host,
      apiURL,
      kind: stage.kind,
      token: { value: stage.token, source: "a test" },
      howToSignIn: "sign in",
    };
    forge = openGitLab({ apiURL, path, fetch: transportFor(account, fetch, new AbortController().signal) });
    head = commit("main");
    stage.project.git.git(["branch", "fix/é", head]);
    await forge.createPull({ title: "Fix", body: "", branch: "fix/é", base: "main", isDraft: true });
  });
  afterEach(() => stage.close());

  test("a draft lives in the title, and only a mergeable request is clean", async () => {
    const request = stage.project.request(1);
    await forge.editPull(1, { title: "Mend" });
    expect(request.title).toBe("Draft: Mend");
    expect(await forge.pull(1)).toMatchObject({ title: "Mend", isDraft: true, mergeable: "blocked" });
    await forge.editPull(1, { isDraft: false });
    expect(await forge.pullsFrom("fix/é")).toMatchObject([{ title: "Mend", isDraft: false, head }]);
    expect(await forge.commitOf("fix/é")).toBe(head);

    const cases = {
      checking: "unknown",
      need_rebase: "behind",
      conflict: "conflict",
      not_approved: "blocked",
      novel: "blocked",
    };
    for (const [status, mergeable] of Object.entries(cases)) {
      request.fixed = { detailed_merge_status: status };
      expect(await forge.pull(1)).toMatchObject({ mergeable });
    }
    request.fixed = { source_project_id: FORK_ID };
    expect(await forge.pullsFrom("fix/é")).toEqual([]);

    stage.project.settings.squash_option = "always";
    await expect(forge.merge(1, head, "merge")).rejects.toThrow("Use squash");
    await expect(forge.merge(1, "0".repeat(40), "squash")).rejects.toMatchObject({ failure: "refused" });
    await forge.merge(1, head, "squash");
    expect(await forge.pull(1)).toMatchObject({ state: "merged", mergeCommit: stage.project.git.headOf("main") });
  });

  test("a quick action is refused in every text, before any request", async () => {
    const thread = { id: "1", isResolved: false, remarks: [] };
    const sent = stage.server.requests.length;
    for (const body of ["/merge", "Done.\r\n/APPROVE \r\nThanks", " /close", "/mer\rge", "/label ~bug"])
      for (const publish of [
        () => forge.comment(pull, body),
        () => forge.reply(1, thread, body),
        () => forge.editPull(1, { title: "New", body }),
        () => forge.createIssue({ title: "New", body, labels: [] }),
        () => forge.createPull({ title: "New", body, branch: "main", base: "fix/é", isDraft: false }),
      ])
        await expect(publish()).rejects.toThrow("quick action");
    expect(stage.server.requests).toHaveLength(sent);
    const body = "/usr/bin/env fails, so no /merge yet\n`/merge`";
    const id = await forge.comment(pull, body);
    expect(await forge.remarks(pull)).toMatchObject([{ id, body }]);
  });

  test("a review keeps its id when its note comes late, and counts only while it stands", async () => {
    const request = stage.project.request(1);
    const reviews = async () => (await forge.remarks(pull)).filter((remark) => remark.verdict);
    await stage.comment("stranger", pull, "approved this merge request");
    request.reviewers.set("colleague", "requested_changes");
    const [early] = await reviews();
    await stage.review("colleague", 1, { verdict: "changesRequested", body: "" });
    request.reviewers.set("colleague", "unreviewed");
    expect(await reviews()).toMatchObject([{ id: early?.id, author: "colleague", verdict: "changesRequested" }]);
    await stage.review("colleague", 1, { verdict: "approved", body: "" });
    stage.project.git.git(["branch", "-f", "fix/é", commit(head)]);
    expect(await reviews()).toMatchObject([{ id: early?.id }, { verdict: "approved", commit: head }]);
    request.approvers.clear();
    expect(await reviews()).toMatchObject([{ verdict: "commented" }, { verdict: "commented" }]);
    stage.project.addNote(request, "dev", "requested changes", { system: true });
    expect((await reviews()).at(-1)).toMatchObject({ author: "dev", verdict: "changesRequested" });
    stage.project.addNote(request, "colleague", "removed review request for @stranger and @dev", { system: true });
    expect((await reviews()).at(-1)).toMatchObject({ author: "dev", verdict: "commented" });
    expect(await Promise.all(["colleague", "stranger", "nobody"].map(forge.canWrite))).toEqual([true, false, false]);
  });

  test("checks cover optional, manual, retried and triggered jobs, and other services", async () => {
    const { ci } = stage;
    const child = ci.addPipeline(head, [job("unit", "failed")], { source: "parent_pipeline" });
    const hidden = ci.addPipeline(head, [], { project_id: 99, status: "running" });
    ci.addPipeline(head, [job("superseded", "failed")]);
    const { id } = ci.addPipeline(head, [
      ...[job("flaky", "failed"), job("flaky", "success"), job("gate", "manual"), job("odd", "novel")],
      ...[job("audit", "failed", { allow_failure: true }), job("preview", "manual", { allow_failure: true })],
      job("child", "success", { kind: "bridge", downstream: child }),
      job("deploy", "success", { kind: "bridge", downstream: hidden }),
    ]);
    await stage.setStatus(head, { name: "sonar", state: "pending" });
    expect(statesOf(await forge.checks(head))).toEqual([
      "audit: skipped",
      "child / unit: failed",
      "child: passed",
      "deploy / pipeline: running",
      "deploy: passed",
      "flaky: passed",
      "gate: awaitingApproval",
      "odd: unknown",
      "preview: skipped",
      "sonar: queued",
    ]);
    await forge.rerunFailed(String(id));
    expect(statesOf((await forge.run(String(id))).checks)).toContain("child / unit: queued");
  });

  test("a merged result counts for the head that it merged, also in a fork or with no jobs", async () => {
    const more = { ref: "refs/merge-requests/1/merge", source: "merge_request_event" };
    stage.ci.addPipeline(commit("main", commit(head)), [job("other head", "success")], more);
    expect(await forge.checks(head, 1)).toEqual([]);
    stage.ci.addPipeline(commit("main", head), [], { ...more, status: "failed" });
    stage.ci.addPipeline(head, [job("forked", "success", { trace: "in the fork\n" })], {
      ref: "fix/é",
      project_id: FORK_ID,
    });
    const checks = await forge.checks(head, 1);
    expect(statesOf(checks)).toEqual(["forked: passed", "pipeline: failed"]);
    expect(await forge.job(checks[0]?.jobId ?? "")).toMatchObject({ log: "in the fork" });
  });

  test("lists are read to their end without a total, and a lost page is an error", async () => {
    const { server } = stage;
    server.countsItems = false;
    stage.ci.addPipeline(
      head,
      Array.from({ length: 150 }, (_, n) => job(`job ${n}`, n === 0 ? "failed" : "success")),
    );
    expect((await forge.checks(head)).filter((check) => check.jobId)).toHaveLength(150);
    for (const title of ["One", "Two", "Three"]) await stage.openIssue("dev", { title });
    expect(await forge.issues(2)).toMatchObject({ items: [{ title: "Three" }, { title: "Two" }], total: undefined });
    expect(await forge.issues(5)).toMatchObject({ total: 3 });

    const route = "GET projects/:/pipelines/:/jobs";
    const serve = server.routes[route];
    server.routes[route] = (params, ...segments) => {
      if (params.page === "2") throw new Refusal(502, "Bad Gateway");
      return serve?.(params, ...segments);
    };
    await expect(forge.checks(head)).rejects.toMatchObject({ failure: "unsure" });
    server.routes[route] = () => ({ jobs: [] });
    await expect(forge.checks(head)).rejects.toThrow("unknown form");
  });

  test("a trace gives the command that failed, with or without time stamps", async () => {
    const plain = traceOf([
      { name: "npm ci", output: "added 3 packages" },
      { name: "npm test", output: "10%\r100%\r\n$ vitest\n\x1b[31mFAIL\x1b[0m sum", fails: true },
    ]);
    const stamp = "2027-01-01T10:00:00.123456Z 01O";
    const stamped = plain.replace(/[^\n]*\n/g, `${stamp} $&`).replace(" sum", `\n${stamp}+ sum`);
    const { jobs } = stage.ci.addPipeline(
      head,
      [plain, stamped].map((trace, n) => job(`test ${n}`, "failed", { trace })),
    );
    for (const { id } of jobs)
      expect(await forge.job(String(id))).toMatchObject({
        step: "npm test",
        log: "$ npm test\n100%\n$ vitest\nFAIL sum\nERROR: Job failed: exit code 1",
      });
  });
});
