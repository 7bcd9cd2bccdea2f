import { describe, expect, test } from "vitest";
import { CHECK, FILES, startGoals, write } from "../../daemon/goals/goal-rig.ts";
import { call, hasTmux, until } from "../../support/index.ts";
import { openChat, startChat, timesIn } from "./chat.ts";

const NARROW = { columns: 80, rows: 40 };
const LIMITED = { error: { status: 429, headers: { "retry-after": "7200" } } };
const rung = (terminal) => until(() => terminal.state("window_bell_flag") === "1");

describe.skipIf(!hasTmux)("lasting work in the terminal", () => {
  test("a goal shows its limits, checks and receipt through a restart, and a sleep ends with Esc", async () => {
    const { h, model, sessionId } = await startGoals({ isSaved: false });
    const terminal = await openChat(h, ["attach", sessionId], NARROW);
    const slow = `echo started-$((1 + 1)); until [ -e go ]; do sleep 0.05; done; ${CHECK}`;
    h.write({ "slow.sh": slow });
    model.script(
      "It works.",
      { text: ["Looking", " again"], hangAfter: 1 },
      { text: "Starting over now.", ...write("x", "test/app.test.js") },
      write("fixed"),
      "Done.",
    );
    terminal.send("/until --tries 3 sh slow.sh --budget 2");
    await terminal.waitFor(/Now type the task.*Goal: sh slow.sh · at most 3 tries, \$2\.00/s);
    terminal.send("fix it");
    await terminal.waitFor(/Checking, try 1 of 3: sh slow.sh.*\n {2}│ started-2/);
    h.write({ go: "" });
    await terminal.waitFor(/✗ Check · try 1 of 3 · exit code 1.*│ not ok: broken.*Looking.*try 2 of 3/s);
    expect(terminal.state("window_bell_flag")).toBe("0");
    await h.killDaemon("SIGKILL");
    const screen = await terminal.waitFor(
      /✓ Goal met: sh slow.sh\n +check +passed on try 2 of 3.*touched tests: test\/app.test.js changed/s,
    );
    expect(screen).toContain("Starting over now.");
    expect(timesIn(screen, "✗ Check")).toBe(1);
    await rung(terminal);

    model.script(LIMITED);
    terminal.send('/until "false" never mind');
    await terminal.waitFor(/○ Sleeping · esc to stop.*try 1 of 10 · sleeping until \d\d:\d\d/s);
    terminal.press("Escape");
    await terminal.waitFor(/Stopped\..*Goal not met \(cancelled\): false\n +check +never ran/s);

    model.script("Tried.");
    terminal.send("/pause");
    terminal.send('/until --tries 1 "false" try once');
    await terminal.waitFor("○ Paused · /unpause to go on");
    terminal.send("/unpause");
    await terminal.waitFor(/Tried\..*Goal not met \(gave up\)/s);
  });

  test("a watch's turn and a job's end appear by themselves, and a user's own /pause stays theirs", async () => {
    const files = { ...FILES, ".hearth/commands/pause.md": "Take a break." };
    const { h, model, terminal } = await startChat({ files, args: ["--yolo"], ...NARROW });
    model.script(
      call("bash", { command: "until [ -e go ]; do sleep 0.05; done", background: true }),
      "Started.",
      "Seen.",
    );
    terminal.send("/pause");
    await terminal.waitFor(/› Take a break\..*Started\./s);
    h.write({ go: "" });
    await terminal.waitFor("✓ Job 1 ended");
    expect(terminal.state("window_bell_flag")).toBe("0");

    terminal.send("/watch add --file app.txt say what's new");
    await terminal.waitFor(/waits for a change to.*1 watch/s);
    h.write({ "app.txt": "other\n" });
    expect(await terminal.waitFor(/◆ From a watch\n│ say what's new.*Seen\./s)).not.toContain("› say what's new");
    await rung(terminal);
    terminal.send("/watch");
    await terminal.waitFor("1 of 100 firings");
    terminal.send("/watch remove");
    await terminal.waitFor("Remove a watch");
    terminal.press("Enter");
    await terminal.waitFor("has ended");
  });

  test("the board shows each goal, wait and outcome, and rings when a goal gives up", async () => {
    const { h, hearth, model, begin, next } = await startGoals();
    const another = async (title) => {
      const session = await hearth.createSession({ cwd: h.project });
      await session.update({ title });
      return session.id;
    };
    await hearth.call("watch/add", { sessionId: await another("Nightly"), text: "Look.", on: { cron: "0 3 1 1 *" } });
    for (let count = 0; count < 30; count++) await hearth.createSession({ cwd: h.project });
    model.script(LIMITED, "It works.");
    await begin({}, { sessionId: await another("Limited") });
    await model.request(0);
    await begin({ command: "until [ -e go ]; do sleep 0.05; done; false", tries: 1 });
    await next("goal.checking");
    const board = h.terminal(["ps"], { columns: 80, rows: 24 });
    await board.waitFor("Running the check");
    await board.waitFor(
      /sleeping .*Limited\n +Until \d\d:\d\d.*watching .*Nightly\n +Waits for the schedule 0 3 1 1 \*, next at 03:00/s,
    );
    expect(board.state("window_bell_flag")).toBe("0");
    h.write({ go: "" });
    await board.waitFor(/gave up .*not met.*Gave up: /s);
    await rung(board);

    await hearth.call("work/pause", {});
    await board.waitFor("All goals and watches are paused");
    const { stdout, stderr } = await h.cli(["ps", "--json"]);
    expect(JSON.parse(stdout).find(({ title }) => title === "Nightly").pausedSince).toBeGreaterThan(0);
    expect(stderr).toContain("hearth unpause");
    expect((await h.cli(["ps"])).stdout).toMatch(/sleeping .*Limited · Until .* · Goal: sh check.sh, try 1 of 10/);
  });
});
