import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { call, hasTmux, startHearth, until } from "../../support/index.ts";
import { openChat } from "../tui/chat.ts";

const CODE = Array.from({ length: 30 }, (_, index) => `const line${index + 1} = "old";\n`).join("");
const edit = (line: number, value: string) =>
  call("edit_file", { path: "a.ts", old_string: `line${line} = "old"`, new_string: `line${line} = "${value}"` });
const THREE_HUNKS = [edit(2, "kept"), edit(15, "unwanted\x1b[2J"), edit(28, "odd"), "Done."];

async function startRepository() {
  const h = await startHearth({ files: { "a.ts": CODE } });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: h.project, env: h.env, encoding: "utf8" });
  git("init", "-qb", "main");
  git("config", "user.name", "Tester");
  git("config", "user.email", "tester@example.com");
  git("add", ".");
  git("commit", "-qm", "Start");
  const hearth = await h.connect();
  const work = async (name: string, ...replies) => {
    const session = await hearth.createSession({ cwd: h.project, worktree: { name }, settings: { autoApprove: true } });
    h.model.script(...replies);
    await session.send(`Work on ${name}`);
    return { session, id: session.id.slice(0, 8), cwd: (await session.info()).cwd };
  };
  return { h, git, work };
}

test("a script reviews, discards, restores and lands", async () => {
  const { h, git, work } = await startRepository();
  const one = await work("one", ...THREE_HUNKS);
  const two = await work("two", edit(2, "rival"), "Done.");

  const { stdout } = await h.cli(["diff"], { cwd: one.cwd });
  expect(stdout).toContain(
    '  1   1   const line1 = "old";\n  2     - const line2 = "old";\n      2 + const line2 = "kept";',
  );
  expect(stdout).toMatch(/^a\.ts · changed · \+3 -3\n.*unwanted␛\[2J.*1 file · \+3 -3 · against main\n$/s);
  const [first, second, third] = [...stdout.matchAll(/^@@ (\S+)/gm)].map((match) => match[1]);
  expect(await h.cli(["diff", one.id, "--revert", first, "--comment", "nope=x"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no hunk "nope", so nothing was done'),
  });
  h.model.script("Noted.");
  const acted = await h.cli(["diff", one.id, "--keep", first, "--revert", second, "--comment", `${third}=Why a=b?`]);
  expect(acted.stdout).toMatch(/^Kept 1 hunk\.\nReverted 1 hunk in a\.ts\..*\nSent 1 comment\./);
  expect((await h.cli(["attach", one.id])).stderr).toMatch(/Reverted 1 hunk in a\.ts.*Why a=b\?/s);
  const { files } = JSON.parse((await h.cli(["diff", one.id, "--json"])).stdout);
  expect(files[0].hunks.map(({ isKept }) => isKept)).toEqual([true, false]);

  expect(await h.cli(["land"])).toMatchObject({ code: 2, stderr: expect.stringMatching(`${two.id} +two`) });
  expect((await h.cli(["discard", two.id])).stdout).toContain(`hearth discard --restore ${two.id}`);
  expect(existsSync(two.cwd)).toBe(false);
  expect(await h.cli(["land", "-m", "Take one", "--check", "echo bro''ken; false"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Landing one on main.*│ broken.*✗/s),
  });
  const slow = h.spawnCli(["land", "--check", `touch ${h.path("../began")}; sleep 60`]);
  await until(() => h.exists("../began"));
  slow.child.kill("SIGINT");
  expect((await slow.finished).code).toBe(130);
  expect(h.read("a.ts")).toBe(CODE);

  expect((await h.cli(["discard", "--restore", two.id])).code).toBe(0);
  expect((await h.cli(["land", "--check", "grep -q kept a.ts"], { cwd: one.cwd })).code).toBe(0);
  expect(git("log", "-1", "--format=%s")).toBe("Take one\n");
  expect(h.read("a.ts")).toBe(CODE.replace('2 = "old"', '2 = "kept"').replace('28 = "old"', '28 = "odd"'));
  await h.cli(["land", "-d"]);
  expect(await h.cli(["attach", two.id])).toMatchObject({ code: 1, stderr: expect.stringMatching(/✗ .* in a\.ts/) });

  h.model.script("Touchdown.");
  expect((await h.cli(["land", "the", "plane"])).stdout).toBe("Touchdown.\n");
});

test.skipIf(!hasTmux)("a chat reviews by hunk, guards its comments, and lands", async () => {
  const { h, work } = await startRepository();
  const { id } = await work("one", ...THREE_HUNKS);
  const terminal = await openChat(h, ["attach", id], { columns: 80, rows: 24 });
  const press = async (keys: string, expected: string | RegExp) => {
    terminal.type(keys);
    await until(() => terminal.visible().match(expected));
  };
  await press("/diff\r", "1 of 3");
  expect(terminal.visible(true)).toMatch(/\[35mconst.*\[7m(.\[\d+m)?kept/);
  await press("yx", "2 of 2 · 1 kept");
  await press("u", /2 of 3.*unwanted␛/s);
  await press("xcToo odd", "> Too odd");
  await press("\r", "» Too odd");
  await press("q", "1 comment not sent");
  h.model.script("It is meant to be.");
  await press("s", "It is meant to be");
  expect(h.model.lastRequest.userTexts.join("\n")).toMatch(/Too odd.*"odd"/s);

  h.model.script("a.ts:28 is odd.");
  await press("/review\r", /a\.ts:28 is odd/);
  await terminal.waitUntilGone("esc to stop");
  await press("/land echo wai''ting; sleep 60\r", "│ waiting");
  terminal.press("Escape");
  await press("", "✗");
  await press("/diff\r", "2 of 2");
  await press("L", /no check.*✓/s);
  expect(h.read("a.ts")).toMatch(/"kept".*line15 = "old".*"odd"/s);
  await terminal.waitUntilGone("project worktree");
  await press("!pwd\r", new RegExp(`^${h.project}$`, "m"));
});
