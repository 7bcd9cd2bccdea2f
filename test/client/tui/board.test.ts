import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { call, hasTmux, nextApproval, PATIENT, until } from "../../support/index.ts";
import { startRepository } from "../../tools/repositories.ts";

const SMALL = { columns: 80, rows: 24 };

/** A task such as "put milk in a.txt" is done with one command. */
async function startShop() {
  const rig = await startRepository({ files: { "list.txt": "nothing\n" } });
  rig.sh("git add .; git commit -qm One");
  rig.h.model.respond(({ lastText }) => {
    const [, what, file] = /^put (\w+) in (\S+)/.exec(lastText) ?? [];
    return what ? call("bash", { command: `echo ${what} > ${file}` }) : "Done.";
  });
  return rig;
}

function watching(terminal) {
  return (pattern: RegExp) =>
    until(() => {
      const screen = terminal.visible();
      if (!pattern.test(screen)) throw new Error(`The screen does not show ${pattern}:\n${screen}`);
      return screen;
    });
}

describe.skipIf(!hasTmux)("the board and worktrees", () => {
  test("three tasks are started, looked at and landed in ten steps", async () => {
    const { h, sh } = await startShop();
    const board = h.terminal(["ps", "--yolo", "--until", "test -s list.txt"], SMALL);
    let steps = 1;
    const step = (keys: string) => {
      steps++;
      board.type(keys);
    };
    const sees = watching(board);
    await sees(/No sessions yet/);
    for (const item of ["milk", "tea", "jam"]) {
      step(`tput ${item} in ${item}.txt\r`);
      await sees(new RegExp(`› .* put ${item}`));
    }
    await sees(/(goal met .*\n +On \S*put-\S+ · 1 file changed[\s\S]*){3}/);
    for (const item of ["jam", "milk", "tea"]) {
      await sees(new RegExp(`› .* put ${item}`));
      step("d");
      await sees(new RegExp(`^Review[^]*${item}\\.txt`));
      step("L");
    }
    await sees(/landed .*put milk[\s\S]*landed .*put tea[\s\S]*landed .*put jam/);
    expect(steps).toBeLessThanOrEqual(10);
    expect(sh("cat milk.txt tea.txt jam.txt; git status --short; git branch")).toBe("milk\ntea\njam\n* main");
  });

  test("answers move the cursor on, a collision is shown before it fails to land, and a session leads back", async () => {
    const { h, sh, client } = await startShop();
    await h.cli(["run", "-d", "--worktree=dairy", "put milk in list.txt"]);
    const { sessionId } = await nextApproval(client);
    await h.cli(["run", "-d", "--worktree", "put tea in list.txt"]);
    await until(async () => (await client.call("approval/list", {})).approvals.length === 2);
    const board = h.terminal(["ps"], SMALL);
    const sees = watching(board);
    for (const item of ["milk", "tea"]) {
      await sees(new RegExp(`› .*put ${item}[^]*\\$ echo ${item}[^]*Allow`));
      // An answer counts only once the request has been on the screen this long. A second key could answer the next.
      await setTimeout(400);
      board.type("y");
    }
    await sees(
      /completed .*put milk.*\n +On dairy · 1 file changed\n +! Same lines as \w{8} in list.txt\n› .*completed/,
    );
    for (const command of ["ps", "sessions"])
      expect((await h.cli([command], { env: PATIENT })).stdout).toMatch(
        /On dairy · 1 file changed · ! Same|On dairy\n +1 file changed\n +! Same/,
      );
    expect(JSON.parse((await h.cli(["ps", "--json"], { env: PATIENT })).stdout)).toContainEqual(
      expect.objectContaining({ sessionId, branch: "dairy", files: 1, overlaps: [expect.anything()] }),
    );

    board.type("L");
    await sees(/› .*put milk[\s\S]*landed .*put tea/);
    board.type("L");
    await sees(/› .*conflict .*put milk[\s\S]*list\.txt/);
    board.press("Enter");
    await sees(/› put milk[\s\S]* project worktree \(dairy\) · /);
    board.press("C-d");
    await sees(/› .*conflict .*put milk/);
    board.type("xn");
    board.type("x");
    await sees(new RegExp(`Discard dairy[^]*--restore\\s${sessionId.slice(0, 8)}`));
    expect(sh("git branch --list dairy")).toContain("dairy");
    board.type("y");
    await sees(/› .*discarded .*put milk[\s\S]*Discarded dairy/);
    board.type("L");
    await sees(/The worktree of session \w+ was discarded/);
    board.type("q");
    expect(await board.exitCode()).toBe(0);
    expect(sh("cat list.txt; git branch")).toBe("tea\n* main");
  });
});
