import { expect, test } from "vitest";
import { call } from "../../support/index.ts";
import { hasTmux } from "../../support/terminal.ts";
import { onStage } from "./contract.ts";
import { startGitLab } from "./gitlab-stage.ts";

test("a refusal comes before the question, a rule names any op, and a watch says what its setter must know", async () => {
  const { h, stage, relay, config, client, op, text, push } = await onStage(startGitLab);
  push("work");
  await op("pr-create:Work");
  expect(await text("pr:#1")).toContain("#1 Work");
  expect(JSON.stringify(await op("prs:@-", { repo: "http://dev:s3cret@127.0.0.1:1/a/b" }))).not.toContain("s3cret");

  h.model.script(
    call("forge_write", { op: "issue-create", title: "New", body: "/close" }),
    call("forge", { op: "ci-job", id: "1" }),
    call("forge", { op: "api", path: "{repo}" }),
    "Done.",
  );
  await h.cli(["run", "--deny", "tool(ci-job)", "--deny", "tool(api)", "Go."]);
  expect(h.model.lastRequest.results.map((result) => result.text).join("\n")).toMatch(
    /quick action.*rule tool\(ci-job\).*rule tool\(api\)/s,
  );

  const forges = { [stage.host]: { kind: "gitlab", apiURL: relay.apiURL, tokenVariable: "FORGE_TOKEN" } };
  h.writeConfig({ ...config, forges });
  const watch = (...words) => h.cli(["watch", "add", "-c", ...words, "Mend."], { env: { FORGE_TOKEN: stage.token } });
  expect((await watch("--pr", "wrok")).stderr).toMatch(/No pull request is open from wrok.*FORGE_TOKEN is not stored/s);
  expect((await watch("--ci", "wrok")).stderr).toMatch(/no branch, tag or commit wrok. .*push it first.\n$/);
  await client.call("work/pause", {});
  expect(await text("radar")).toContain("All watches are paused");
});

test.skipIf(!hasTmux)("/pr as the first prompt in a worktree watches the branch that will be pushed", async () => {
  const { h, client } = await onStage(startGitLab);
  h.model.script("Opened it.");
  const terminal = h.terminal(["--worktree"]);
  await terminal.waitFor("/help for keys");
  terminal.type("/pr --merge");
  await terminal.waitFor("/pr --merge");
  terminal.press("Enter");
  await terminal.waitFor("Opened it.");
  const [{ sessionId, on }] = (await client.call("watch/list", {})).watches;
  expect((await client.call("session/get", { sessionId })).worktree.branch).toBe(on.pr);
});
