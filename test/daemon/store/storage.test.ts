import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { describe, expect, test } from "vitest";
import {
  CLI_COMMAND,
  call,
  deferred,
  nextApproval,
  ofType,
  ROOT,
  startHearth,
  startSession,
  until,
  untilIdle,
  YOLO,
} from "../../support/index.ts";

const FULL = /Cannot write .*hearth\.db.*free space/;
const DAMAGED = /hearth\.db is damaged.*backup/;

/** One finished turn in a database that no daemon has open. */
async function saved(options = {}) {
  const started = await startSession(options);
  const { h, model, hearth, session, sessionId } = started;
  model.script("Noted.");
  await session.send("remember the milk");
  expect((await h.cli(["sessions", "noted"])).stdout).toContain("Noted.");
  const log = await h.events(sessionId);
  hearth.close();
  await h.killDaemon("SIGTERM");
  return { ...started, log, path: join(h.home, "hearth.db") };
}

/** Starts a daemon whose files cannot grow past 512 KiB. To SQLite and Node that is a write that fails. */
async function startOnSmallDisk(h) {
  const args = ["-c", 'ulimit -f 512; exec "$@"', "bash", ...CLI_COMMAND, "daemon", "start"];
  expect(await h.spawn("bash", args).finished).toMatchObject({ code: 0 });
  return h.connect();
}

/** Renames the session until nothing more fits. */
async function fillUp(hearth, sessionId) {
  const renames = async () => {
    for (let count = 0; count < 1000; count++) await hearth.call("session/update", { sessionId, title: `${count}` });
  };
  await expect(renames()).rejects.toThrow(FULL);
}

describe("on a full disk", () => {
  test("a prompt and an edit that do not fit are refused whole, and what fits goes on", async () => {
    // The journal compresses what it can.
    const big = `first\n${Array.from({ length: 25_000 }, (_, line) => hash("sha256", `${line}`, "base64")).join("\n")}`;
    const { h, model, sessionId, log } = await saved({ files: { "big.txt": big }, settings: YOLO });
    const session = await (await startOnSmallDisk(h)).openSession(sessionId);
    await expect(session.send("word ".repeat(150_000))).rejects.toThrow(FULL);
    expect(await h.events(sessionId)).toEqual(log);

    model.script(call("edit_file", { path: "big.txt", old_string: "first", new_string: "second" }));
    expect(await session.send("edit")).toMatchObject({ status: "failed", reason: expect.stringMatching(FULL) });
    expect(h.read("big.txt")).toBe(big);
    model.script("Fine.");
    expect((await session.send("and now?")).status).toBe("completed");
  });

  test("a turn that cannot be saved says so, and the session goes on once there is room", async () => {
    const { h, model, sessionId, log } = await saved();
    const hearth = await startOnSmallDisk(h);
    model.script(async () => {
      await fillUp(hearth, sessionId);
      return "Lost words.";
    });
    const run = await h.cli(["run", "-s", sessionId, "second"]);
    expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(FULL) });
    const before = await h.events(sessionId);
    expect(before.slice(0, log.length)).toEqual(log);
    await h.killDaemon();

    expect((await h.events(sessionId)).slice(0, before.length)).toEqual(before);
    model.script("Milk.");
    expect(await h.cli(["run", "-s", sessionId, "third"])).toMatchObject({ code: 0, stdout: "Milk.\n" });
    expect(model.lastRequest.userTexts).toEqual(expect.arrayContaining(["remember the milk", "second", "third"]));
  });

  test("an answer or a cancel that cannot be saved fails, and the approval still waits", async () => {
    const { h, model, sessionId } = await saved();
    const hearth = await startOnSmallDisk(h);
    model.script(call("bash", { command: "echo ran >> runs" }), "Done.");
    await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
    const { approvalId } = await nextApproval(hearth);
    await fillUp(hearth, sessionId);
    // A smaller write may still fit.
    await until(() => hearth.call("session/update", { sessionId }).then(() => false, Boolean));
    await expect(hearth.call("session/cancel", { sessionId })).rejects.toThrow(FULL);
    await expect(hearth.call("approval/answer", { approvalId, decision: "allow" })).rejects.toThrow(FULL);
    expect(h.exists("runs")).toBe(false);
    await h.killDaemon();

    await hearth.call("approval/answer", { approvalId, decision: "allow" });
    await untilIdle(hearth, sessionId);
    expect(h.read("runs")).toBe("ran\n");
  });
});

test("a database that is damaged or too new is named, and left as it is", async () => {
  const { h, sessionId, log, path } = await saved();
  const whole = readFileSync(path);
  const newer = Buffer.from(whole);
  // SQLite's header holds user_version at offset 60.
  newer.writeUInt32BE(9999, 60);
  const cases = [
    [newer, /hearth\.db was written by a newer Hearth.*Upgrade/],
    [Buffer.from(whole).fill("x", 0, 100), DAMAGED],
    [Buffer.from(whole).fill("x", 4096), DAMAGED],
    [whole.subarray(0, whole.length / 2), DAMAGED],
  ] as const;
  for (const [bytes, message] of cases) {
    writeFileSync(path, bytes);
    expect(await h.cli(["run", "-s", sessionId, "go"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
    expect(readFileSync(path).equals(bytes)).toBe(true);
  }
  writeFileSync(path, whole);
  expect(await h.events(sessionId)).toEqual(log);
});

test("damage inside one session is named, and the others go on", async () => {
  const { h, model, sessionId, path } = await saved();
  // SQLite checks the shape of its pages, and not the text in them.
  writeFileSync(path, readFileSync(path, "latin1").replaceAll('"text":"Noted."', "#".repeat(15)), "latin1");
  const client = await h.connect();
  const pid = await h.daemonPid();
  await client.call("session/prompt", { sessionId, text: "go" });
  await until(async () => (await client.call("session/get", { sessionId })).state === "idle");
  for (const args of [
    ["run", "-s", sessionId, "go"],
    ["attach", sessionId],
    ["sessions", "noted"],
  ]) {
    expect(await h.cli(args), args[0]).toMatchObject({ code: 1, stderr: expect.stringMatching(DAMAGED) });
  }
  model.script("Hello.");
  expect(await h.cli(["run", "hello"])).toMatchObject({ code: 0, stdout: "Hello.\n" });
  expect(await h.daemonPid()).toBe(pid);
  expect((await h.cli(["doctor"])).stdout).toContain(`only in these sessions: ${sessionId}.`);
  await client.call("session/delete", { sessionId });
  expect((await h.cli(["doctor"])).stdout).toContain("hearth.db is sound");
});

test("a damaged lock file is named, with the way out", async () => {
  const { h } = await saved();
  writeFileSync(join(h.home, "daemon.lock"), "x".repeat(4096));
  expect(await h.cli(["sessions"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/daemon\.lock.*delete/) });
});

test("a prompt waits out another program's write lock of 6 s, and past its patience invites a retry", async () => {
  const locked = async () => {
    const started = await startSession();
    const other = new Sqlite(join(started.h.home, "hearth.db")).exec("BEGIN IMMEDIATE");
    started.model.script("Done.");
    return { ...started, release: () => other.close() };
  };
  const [brief, long] = await Promise.all([locked(), locked()]);
  await Promise.all([
    sleep(6000).then(brief.release),
    expect(brief.session.send("go")).resolves.toMatchObject({ status: "completed", text: "Done." }),
    expect(long.session.send("go", { id: "once" })).rejects.toThrow(/Another program holds the write lock.*try again/),
  ]);
  long.release();
  expect((await long.session.send("go", { id: "once" })).status).toBe("completed");
  expect(ofType(await long.h.events(long.sessionId), "user.message")).toHaveLength(1);
});

test("while another program holds the write lock, reads are answered, and a turn and a prompt wait", async () => {
  const { h, model, hearth, session, sessionId } = await startSession({ files: { a: "text\n" }, settings: YOLO });
  const reply = deferred();
  model.script({ ...call("bash", { command: "touch ran" }), hold: reply.promise }, "Done.", "Again.");
  const turn = session.send("first");
  const request = await model.request(0);
  const other = new Sqlite(join(h.home, "hearth.db")).exec("BEGIN IMMEDIATE");
  reply.resolve();
  await request.closed;
  const second = session.send("second");

  // A daemon that waited on its only thread would fail both of them before it answered these.
  expect((await h.cli(["sessions", "first"])).code).toBe(0);
  expect((await h.cli(["batch", "read:a", "map:."])).stdout).toContain("text");
  expect(await hearth.call("session/get", { sessionId })).toMatchObject({ state: "running", queued: 0 });
  expect(h.exists("ran")).toBe(false);
  other.close();
  expect(await Promise.all([turn, second])).toMatchObject([{ text: "Done." }, { text: "Again." }]);
});

test("a database that is moved away stays whole, and nothing more is accepted until it is back", async () => {
  const { h, model, session } = await startSession();
  model.respond(() => "Noted.");
  await session.send("first");
  const [path, moved] = [join(h.home, "hearth.db"), join(h.scratch, "moved.db")];
  renameSync(path, moved);
  expect(await h.cli(["second"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/was moved.*daemon stop/) });
  const copy = new Sqlite(readFileSync(moved).fill(1, 18, 20));
  expect(copy.prepare("SELECT count(*) FROM events WHERE type = 'turn.ended'").pluck().get()).toBe(1);

  renameSync(moved, path);
  expect((await session.send("third")).status).toBe("completed");
});

const MOUNT = ["--user", "--map-root-user", "--mount", "sh", "-c", 'mount -t tmpfs -o size=3m none "$0" && exec "$@"'];
const canMount = spawnSync("unshare", [...MOUNT, "/tmp", "true"]).status === 0;

test.skipIf(!canMount)(
  "when the state's disk fills in mid-turn, reads work, and the turn ends once there is room",
  async () => {
    const h = await startHearth({ config: {} });
    h.env.HEARTH_SOCKET = join(h.scratch, "socket");
    const daemon = h.spawn("unshare", [...MOUNT, h.home, process.execPath, join(ROOT, "dist", "daemon.cjs")]);
    await until(() => daemon.output.stdout);
    const filler = `/proc/${daemon.child.pid}/root${h.home}/filler`;
    h.model.script("Noted.", () => {
      expect(() => writeFileSync(filler, Buffer.alloc(8_000_000))).toThrow("ENOSPC");
      // More than the whole disk, since the write-ahead log has room of its own.
      return { thinking: "word ".repeat(700_000), text: "Lost." };
    });
    const run = (...args) =>
      h.spawn("nsenter", [
        "--user",
        "--mount",
        "--preserve-credentials",
        `--wd=${h.project}`,
        `--target=${daemon.child.pid}`,
        ...CLI_COMMAND,
        ...args,
      ]).finished;
    expect((await run("remember the milk")).code).toBe(0);
    expect(await run("-c", "second")).toMatchObject({ code: 1, stderr: expect.stringMatching(FULL) });

    for (const args of [["sessions"], ["sessions", "milk"], ["usage"], ["ps"], ["approvals"], ["batch", "ls:."]]) {
      expect(await run(...args), args.join(" ")).toMatchObject({ code: 0 });
    }
    rmSync(filler);
    const [{ sessionId }] = await until(async () => {
      const sessions = JSON.parse((await run("sessions", "--json")).stdout);
      return sessions[0].state === "idle" && sessions;
    });
    expect((await h.events(sessionId)).at(-1)).toMatchObject({ status: "failed", reason: expect.stringMatching(FULL) });
  },
);

test("after an uncaught exception the daemon logs it and exits, and the next one recovers", async () => {
  const h = await startHearth({
    files: { "throw.cjs": 'process.on("SIGUSR2", () => { throw new Error("Lost track."); });' },
  });
  const daemon = h.spawn(process.execPath, ["--require", h.path("throw.cjs"), join(ROOT, "dist", "daemon.cjs")]);
  await until(() => daemon.output.stdout);
  h.model.script({ hangAfter: 0 });
  const sessionId = (await h.cli(["run", "-d", "go"])).stdout.trim();
  await h.model.request(0);
  daemon.child.kill("SIGUSR2");
  expect((await daemon.finished).code).toBe(1);
  expect((await h.cli(["daemon", "logs"])).stdout).toContain("Lost track.");
  expect((await h.events(sessionId)).at(-1)).toMatchObject({ type: "turn.ended", status: "interrupted" });
});
