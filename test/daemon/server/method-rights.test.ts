import { expect, test } from "vitest";
import { protocolSchema } from "../../../protocol/methods/json-schema.ts";
import { call, nextApproval, YOLO } from "../../support/index.ts";
import { hook, startRepository } from "../../tools/repositories.ts";

/** Values for required params that name nothing of anybody's. */
const FILLERS = {
  protocol: 1,
  client: { name: "agent" },
  nonce: "n",
  text: "go",
  query: "",
  effect: "deny",
  rule: "bash(x)",
  scope: "project",
  tool: "Read",
  input: {},
  calls: [{ tool: "list_dir" }],
  ops: [{ op: "ls" }],
  on: { seconds: 3600 },
  watchId: "none",
};

test("no method lets an agent name, or learn of, another project", async () => {
  const { h, sh, client } = await startRepository({ files: { "../foreign/a": "" } });
  sh("git commit -q --allow-empty -m One; git worktree add -q ../tree");
  const folder = h.path("../foreign");
  const foreign = await client.createSession({ cwd: folder, settings: YOLO });
  h.model.script(
    call("shell", { command: "sleep 600", background: true }),
    "Started.",
    call("bash", { command: "rm a" }),
  );
  await foreign.send("needle");
  await client.call("session/prompt", {
    sessionId: foreign.id,
    text: "go",
    unattended: "wait",
    settings: { mode: "ask" },
  });
  const { approvalId } = await nextApproval(client);
  expect((await client.call("job/list", {})).jobs).toHaveLength(1);
  const own = await client.createSession({ cwd: h.project });
  const inWorktree = await client.createSession({ cwd: h.path("../tree") });

  const agent = await h.connect({ env: { HEARTH: "1", HEARTH_FOLDER: h.project } });
  const path = `${folder}/a`;
  const theirs = {
    sessionId: foreign.id,
    parentId: foreign.id,
    approvalId,
    cwd: folder,
    path,
    out: path,
    settings: YOLO,
  };
  const mine = { ...FILLERS, sessionId: own.id, cwd: h.project };
  for (const [method, { userOnly, params }] of Object.entries(protocolSchema().methods)) {
    const plain = Object.fromEntries((params.required ?? []).map((name) => [name, mine[name]]));
    const refused = (given) =>
      expect(agent.call(method, given), `${method} ${JSON.stringify(given)}`).rejects.toMatchObject({
        kind: "Forbidden",
      });
    if (userOnly) {
      await refused(plain);
      continue;
    }
    for (const name of Object.keys(params.properties ?? {}).filter((each) => each in theirs))
      await refused({ ...plain, [name]: theirs[name] });
    if (method === "session/prompt") continue;
    const answer = JSON.stringify(await agent.call(method, plain).catch((error) => error.message));
    for (const secret of [foreign.id, approvalId, folder]) expect(answer, method).not.toContain(secret);
  }

  await agent.call("permissions/add", { cwd: h.project, scope: "project", effect: "deny", rule: "read(saved)" });
  h.write({ saved: "", given: "", open: "" });
  const calls = ["saved", "given", "open"].map((name) => ({ tool: "read_file", input: { path: name } }));
  const heldTo = (scope) => agent.call("tools/run", { cwd: h.project, calls, heldTo: { cwd: h.project, ...scope } });
  for (const scope of [{ cwd: folder }, { sessionId: foreign.id }])
    await expect(heldTo(scope)).rejects.toMatchObject({ kind: "Forbidden" });
  const { results } = await heldTo({ permissions: { allow: ["read(saved)"], deny: ["read(given)"] } });
  expect(results.map(({ ok }) => ok)).toEqual([false, false, true]);

  const listed = (await agent.call("session/list", {})).sessions.map(({ sessionId }) => sessionId);
  expect(listed).toEqual(expect.arrayContaining([own.id, inWorktree.id]));
  await agent.call("session/subscribe", { sessionId: inWorktree.id });
  expect((await client.call("session/list", { query: "needle" })).sessions).toHaveLength(1);
  expect((await agent.call("session/list", { query: "needle" })).sessions).toEqual([]);
  expect((await client.call("usage/report", {})).total.requests).toBe(3);
  expect((await agent.call("usage/report", {})).total.requests).toBe(0);
  expect((await (await h.connect({ role: "agent" })).call("session/list", {})).sessions).toEqual([]);
});

test("any client can start a session in a new worktree, and a failure leaves none behind", async () => {
  const { h, sh, client } = await startRepository({ files: { "sub/a": "" } });
  sh("git add .; git commit -qm One");
  const state = () => sh("git worktree list; git branch");
  const before = state();
  await expect(client.createSession({ cwd: h.project, worktree: true, agent: "nobody" })).rejects.toThrow("nobody");
  sh(hook(".git/hooks/post-checkout", "exit 1"));
  await expect(client.createSession({ cwd: h.project, worktree: true })).rejects.toThrow("No worktree was made");
  expect(state()).toBe(before);

  sh("rm .git/hooks/post-checkout");
  const { sessionId, worktree } = await client.call("session/create", { cwd: h.path("sub"), worktree: true });
  expect(worktree.cwd).toBe(`${h.project}.worktrees/${worktree.branch}/sub`);
  expect(await client.call("session/get", { sessionId })).toMatchObject({ cwd: worktree.cwd });
});
