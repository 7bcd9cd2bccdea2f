import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { call, nextApproval } from "../../support/index.ts";
import { hook, startRepository } from "../repositories.ts";

test("teardown waits for a turn in the worktree, and only a branch with commits is called merged", async () => {
  const { h, sh, op, text, client } = await startRepository({ files: { "sub/a": "" } });
  sh("git add .; git commit -qm One; git worktree add -q ../tree");
  const { id: sessionId } = await client.createSession({ cwd: h.path("../tree/sub") });
  h.model.script(call("bash", { command: "rm a" }));
  await client.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
  await nextApproval(client);
  const teardown = () => op("worktree:teardown", undefined, h.path("../tree"));
  expect(await teardown()).toMatchObject({ ok: false, text: expect.stringContaining("is in a turn") });
  await client.call("session/cancel", { sessionId });
  expect(await teardown()).toMatchObject({ ok: true });

  sh("git commit -q --allow-empty -m Two; git -C ../tree merge -q main");
  expect(await text("git-worktrees")).toContain("tree; No commits yet");
  sh("git -C ../tree commit -q --allow-empty -m Three; git merge -q tree");
  expect(await text("git-worktrees")).toContain("tree; merged into main");
});

test("a squashed or rebased branch is called merged, though the base has moved on, and a near miss is not", async () => {
  const { sh, text } = await startRepository();
  sh(`
    for name in squashed rebased partly indented binary; do seq 9 > $name; done
    git add .; git commit -qm One
    edit() { sed "$2" $1 > new; mv new $1; git commit -qam "$1 $2"; }
    for name in squashed rebased partly indented binary; do git worktree add -q ../$name; done
    for name in squashed rebased partly; do (cd ../$name; edit $name s/4/four/; edit $name s/8/eight/); done
    (cd ../indented; edit indented 's/4/  four/'; cd ../binary; printf 'a\\0' > binary; git commit -qam A)
    edit squashed s/2/two/; git merge -q --squash squashed; git commit -qm Squash; edit squashed s/four/vier/
    git cherry-pick main..rebased partly~; edit rebased s/eight/acht/
    edit indented s/4/four/; printf 'b\\0' > binary; git commit -qam B`);
  const objects = sh("git count-objects");
  expect((await text("git-worktrees")).match(/(?<=: )\w+; [^;]+/g).sort()).toEqual([
    "binary; 1 commit not in main",
    "indented; 1 commit not in main",
    "main; the main checkout",
    "partly; 2 commits not in main",
    "rebased; merged into main (rebased)",
    "squashed; merged into main (squashed)",
  ]);
  expect(sh("git count-objects")).toBe(objects);
});

test("git keeps a safe.directory that the environment gives", async () => {
  const { h, sh } = await startRepository();
  const cwd = h.path("../it's here!");
  sh(
    `git init -q "${cwd}"; mkdir ../bin; ${hook("../bin/git", `GIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec ${sh("command -v git")} "$@"`)}`,
  );
  const works = async (env) => {
    const client = await h.connect({ env: { ...env, PATH: h.path("../bin") + delimiter + h.env.PATH } });
    return (await client.call("tools/batch", { cwd, ops: [{ op: "git-status" }] })).results[0].ok;
  };
  const GIT_CONFIG_PARAMETERS = sh(
    `git -c "safe.directory=${cwd}" -c 'alias.show-it=!printenv GIT_CONFIG_PARAMETERS' show-it`,
  );
  expect(await works({})).toBe(false);
  expect(await works({ GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "safe.directory", GIT_CONFIG_VALUE_0: cwd })).toBe(
    true,
  );
  expect(await works({ GIT_CONFIG_PARAMETERS })).toBe(true);
  expect(await works({ GIT_CONFIG_PARAMETERS: "'safe.directory=*'" })).toBe(true);
});
