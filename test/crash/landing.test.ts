// Lands work while the daemon is killed at one durable step after another. After a crash no client helps.
import { expect, onTestFinished, test } from "vitest";
import { numbered, startProject } from "../daemon/landing/rig.ts";
import { API_KEY, call, ofType, until, YOLO } from "../support/index.ts";
import { hook } from "../tools/repositories.ts";
import { SteppedDaemon } from "./daemon.ts";
import { count, IS_LONG } from "./tally.ts";

/** Passes while the parts add up to no more than one. Each commit that it passes is noted. */
const CHECK = 'test "$(cat part-* | wc -l)" -le 1 && ! grep -q "^<<<" shared && git rev-parse HEAD >> ../passed';

/** Resolves a conflict by keeping both sides, and a failed check by giving up its part's content. */
function model({ userTexts, body }) {
  const task = userTexts.findLast((text) => /^Your work/.test(text));
  const command = task.includes("conflicts")
    ? "perl -ni -e 'print unless /^[<=>]{7}/' shared"
    : ": > part-$(git branch --show-current)";
  return body.messages.at(-1).content.some(({ type, is_error }) => type === "tool_result" && !is_error)
    ? "Mended."
    : call("bash", { command });
}

async function startCrashing() {
  const project = await startProject({ files: { shared: numbered("line"), "part-none": "" } });
  const { h, client } = project;
  h.writeConfig({ apiKey: API_KEY, baseURL: h.model.url });
  h.model.respond(model);
  let daemon: SteppedDaemon;
  onTestFinished(() => daemon?.kill());
  const revive = async (fault) => {
    daemon = new SteppedDaemon(h, fault);
    await daemon.listening;
  };
  const ask = async (method, params) => {
    const hearth = await h.connect({ reconnect: false, autoStart: false });
    return hearth.call(method, params).finally(() => hearth.close());
  };
  const takeOver = async () => {
    client.close();
    await h.killDaemon("SIGTERM");
    await revive();
  };
  /** Resolves to the steps that were struck. `faults` are for the daemons that follow. */
  const settle = async (sessions, faults) => {
    const struck = [];
    const isOver = async () => {
      for (const { sessionId } of sessions) if ((await ask("session/get", { sessionId })).landing?.step) return false;
      await daemon.set();
      return daemon.isAlive;
    };
    await until(async () => {
      if (daemon.isAlive) return isOver().catch(() => false);
      struck.push(daemon.struck);
      count("kill", daemon.struck);
      await revive(faults.shift());
    }, 600_000);
    return struck;
  };
  return { ...project, ask, takeOver, settle, strike: (at) => daemon.set({ kind: "kill", at }) };
}

test("ten sessions, with two conflicts and a pair that fails together, all land through crashes", {
  timeout: 900_000,
}, async () => {
  const { h, sh, start, ask, takeOver, settle, strike } = await startCrashing();
  const line = (number, name) => ({ shared: numbered("line").replace(`line ${number}\n`, `${name}\n`) });
  const work = {
    a: line(3, "a"),
    b: line(3, "b"),
    c: line(20, "c"),
    d: line(20, "d"),
    e: { "part-e": "1\n" },
    f: { "part-f": "1\n" },
    g: {},
    h: {},
    i: {},
    j: {},
  };
  const sessions = [];
  for (const [name, files] of Object.entries(work))
    sessions.push(await start(name, { ...files, [`own-${name}`]: name }, YOLO));
  h.write({ mine: "untracked\n" });
  await takeOver();
  for (const { sessionId } of sessions) await ask("worktree/land", { sessionId, check: CHECK, fix: true });

  await strike(17);
  const faults = Array.from({ length: IS_LONG ? 60 : 6 }, (_, index) => ({
    kind: "kill",
    at: 23 + ((index * 37) % 61),
  }));
  expect((await settle(sessions, faults)).length).toBeGreaterThan(5);
  const logs = await Promise.all(sessions.map(({ sessionId }) => h.events(sessionId)));
  expect(
    logs.map((log) =>
      ofType(log, "landing.ended").map(({ status, reason }) => (status === "landed" ? status : reason)),
    ),
  ).toEqual(sessions.map(() => ["landed"]));
  expect(logs.map((log) => ofType(log, "turn.started").length).join("")).toBe("0101010000");
  const passed = h.read("../project.worktrees/passed");
  const moves = sh("git log -g --format=%H main").split("\n").slice(0, -1);
  expect([moves.length, moves.filter((commit) => !passed.includes(commit))]).toEqual([10, []]);
  expect(
    sh("cat own-* mine; grep -v line shared | sort | xargs; git status --short; git branch; ls ../project.worktrees"),
  ).toBe("abcdefghijuntracked\na b c d\n?? mine\n* main\npassed");
});

test.runIf(IS_LONG)("a kill at any step leaves a landing landed or not landed", { timeout: 1_800_000 }, async () => {
  const { h, sh, ask, takeOver, settle, strike } = await startCrashing();
  await takeOver();
  for (let at = 1; ; at++) {
    const { sessionId, worktree } = await ask("session/create", { cwd: h.project, worktree: { name: `at-${at}` } });
    h.write({ [`${worktree.cwd}/own-${at}`]: "", [`${worktree.cwd}/key.pem`]: "", [`base-${at}`]: "" });
    sh("git add .; git commit -qm Base");
    await strike(at);
    const isQueued = await ask("worktree/land", { sessionId, check: CHECK }).then(Boolean, () => false);
    const struck = await settle([{ sessionId }], [{ kind: "kill", at: 1 + (at % 13) }]);
    const ends = ofType(await h.events(sessionId), "landing.ended");
    const about = `a kill at step ${at} (${struck.join(", then ")})`;
    const hasLanded = isQueued || ends.length > 0;
    expect(ends, about).toMatchObject(hasLanded ? [{ status: "landed", commit: sh("git rev-parse main") }] : []);
    expect([h.exists(`own-${at}`), h.exists(worktree.cwd), sh("git status --short")], about).toEqual([
      hasLanded,
      !hasLanded,
      "",
    ]);
    expect(h.exists(hasLanded ? `.git/hearth-kept/${sessionId}/key.pem` : `${worktree.cwd}/key.pem`), about).toBe(true);
    if (struck.length === 0) break;
  }
});

test("a move that a crash cut short between the files and the branch is finished", async () => {
  const { h, sh, client, start, ending } = await startProject({ files: { a: "a\n", b: "b\n" } });
  const { sessionId } = await start("one", { a: "one\n", "d/new": "new\n" });
  const holdsMain =
    "test $1 = prepared && grep -q refs/heads/main && ! test -f ../struck || exit 0; touch ../struck; sleep 60";
  sh(`echo mine >> b; ${hook(".git/hooks/reference-transaction", holdsMain)}`);
  const { landingId } = await client.call("worktree/land", { sessionId });
  await until(() => h.exists("../struck"));
  await h.killDaemon();
  expect(await ending(sessionId, landingId)).toMatchObject({ status: "landed" });
  expect(sh("cat a d/new; git status --short")).toBe("one\nnew\n M b");
});

/** Kills the daemon while its rebase is in a hook, between `before` and `after`. Returns once the work has landed. */
async function landKilledIn(hookName, before, after) {
  const project = await startProject({ files: { a: "a\n" } });
  const { h, sh, client, start, ending } = project;
  const { sessionId } = await start("one", { own: "own\n" });
  const holds = `test -f ../struck && exit 0; ${before}; touch ../struck; ${after}`;
  sh(`echo base >> a; git commit -qam Base; ${hook(`.git/hooks/${hookName}`, holds)}`);
  const { landingId } = await client.call("worktree/land", { sessionId });
  await until(() => h.exists("../project.worktrees/struck"));
  await h.killDaemon();
  expect(await ending(sessionId, landingId)).toMatchObject({ status: "landed" });
  expect(sh("cat a own; git status --short")).toBe("a\nbase\nown");
  return h;
}

test("a git that outlives its daemon is left to finish", async () => {
  const h = await landKilledIn("post-checkout", ":", "sleep 1; touch ../finished");
  expect(h.exists("../project.worktrees/finished")).toBe(true);
});

test.for([
  ["a part of its notes", "pre-rebase", 'mkdir "$(git rev-parse --git-path rebase-merge)"'],
  ["a file that is not in the index", "post-checkout", "echo ow > own"],
])("a rebase that was killed and left %s is taken back, and the work lands", async ([, hookName, damage]) => {
  await landKilledIn(hookName, damage, "sleep 60");
});
