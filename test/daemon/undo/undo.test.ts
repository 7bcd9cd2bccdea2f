import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { call, nextApproval, ofType, startHearth, startSession, until, YOLO } from "../../support/index.ts";
import { edit } from "../../tools/calls.ts";

const write = (path, content) => ({ tool: "write_file", input: { path, content } });
const bash = (command) => ({ tool: "bash", input: { command } });
const sent = (model) => JSON.stringify(model.lastRequest.body.messages);
const LINES = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

async function start(options) {
  const started = await startSession({ settings: YOLO, ...options });
  const { model, hearth, session, sessionId } = started;
  return {
    ...started,
    async turn(calls, by = session) {
      model.script(call("batch", { calls }), "Done.");
      return (await by.send("go")).turnId;
    },
    undo: (params = {}) => hearth.call("session/undo", { sessionId, ...params }),
  };
}

test("undo goes back turn by turn, keeps what others changed, and refuses a conflict whole", async () => {
  const { h, hearth, model, session, sessionId, turn, undo } = await start({ files: { a: LINES } });
  chmodSync(h.path("a"), 0o751);
  const first = await turn([edit("a", "one", "ONE"), write("new/deep/b", "b\n"), write("new/c", "c\n")]);
  await turn([edit("a", "four", "FOUR")], await hearth.createSession({ cwd: h.project, settings: YOLO }));
  const second = await turn([edit("a", "seven", "SEVEN")]);
  const { diff } = await hearth.call("session/diff", { sessionId });
  expect(diff.match(/^\+\w+$/gm)).toEqual(["+ONE", "+SEVEN", "+b", "+c"]);
  expect((await hearth.call("session/diff", { sessionId, turnId: second })).diff).not.toContain("+ONE");

  expect((await h.cli(["undo", "--dry-run"])).stdout).toMatch(/-SEVEN\n\+seven\nWould undo 1 turn: 1 file put back/);
  expect(h.read("a")).toContain("SEVEN");
  expect(await h.cli(["undo"])).toMatchObject({ code: 0, stdout: "Undid 1 turn: 1 file put back.\n  a\n" });

  const kept = h.read("a");
  h.write({ a: kept.replace("ONE", "mine") });
  await expect(undo()).rejects.toMatchObject({ kind: "Conflict", message: expect.stringMatching(/a has .* line 1\n/) });
  expect([h.read("a").slice(0, 4), h.read("new/c")]).toEqual(["mine", "c\n"]);

  h.write({ a: `${kept}mine\n` });
  await h.killDaemon();
  expect(JSON.parse((await h.cli(["undo", sessionId, "--json"])).stdout)).toMatchObject({
    turns: [first],
    skipped: [],
  });
  expect(h.read("a")).toBe(`${LINES.replace("four", "FOUR")}mine\n`);
  expect([h.exists("new"), statSync(h.path("a")).mode & 0o777]).toEqual([false, 0o751]);
  expect(await h.cli(["undo", sessionId])).toMatchObject({ code: 1, stderr: expect.stringContaining("no changes") });
  expect(ofType(await h.events(sessionId), "session.undone")).toMatchObject([
    { turnIds: [second] },
    { turnIds: [first] },
  ]);

  model.script(call("ask_user", { question: "Sure?" }));
  await hearth.call("session/prompt", { sessionId: session.id, text: "ask", unattended: "wait" });
  await nextApproval(hearth);
  await expect(undo({ what: "both" })).rejects.toMatchObject({ kind: "Busy" });
  const agent = await h.connect({ role: "agent" });
  await expect(agent.call("session/undo", { sessionId })).rejects.toMatchObject({ kind: "Forbidden" });
});

test("for any bytes and any edits, undo restores the bytes and keeps a later change elsewhere", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  const piece = fc.oneof(
    fc.uint8Array({ maxLength: 12 }).map((bytes) => Buffer.from(bytes)),
    fc.constantFrom("\n", "\r\n", "\r", "\ufeff", "é", "same\n", "constructor").map((text) => Buffer.from(text)),
  );
  const junk = fc.array(piece, { maxLength: 12 }).map((pieces) => Buffer.concat(pieces));
  const change = fc.oneof(
    fc.string({ unit: "grapheme" }).map((text) => edit("f", "<MARK>", `${text}\n<MARK>`)),
    fc.string({ unit: "grapheme" }).map((text) => write("f", `${text}<MARK>`)),
  );
  const outcomes = { restored: 0, merged: 0 };
  const property = async (head, tail, changes, isChangedSince) => {
    const original = Buffer.concat([head, Buffer.from("<MARK>"), tail, Buffer.from("\nfence 1\nfence 2\n")]);
    h.write({ f: original });
    let applied = 0;
    for (const each of changes) {
      const before = readFileSync(h.path("f"));
      await h.run([each]);
      if (!before.equals(readFileSync(h.path("f")))) applied++;
    }
    const canMerge = isChangedSince && !original.includes(0) && changes.every(({ tool }) => tool === "edit_file");
    const later = Buffer.from(canMerge ? [0xe9, 0x0d, 0x0a, 0xff] : []);
    h.write({ f: Buffer.concat([readFileSync(h.path("f")), later]) });
    if (applied > 0) outcomes[canMerge ? "merged" : "restored"]++;
    while (applied-- > 0) await hearth.call("tools/undo", { cwd: h.project });
    expect(readFileSync(h.path("f"))).toEqual(Buffer.concat([original, later]));
  };
  await fc.assert(
    fc.asyncProperty(junk, junk, fc.array(change, { minLength: 1, maxLength: 3 }), fc.boolean(), property),
    {
      seed: Number(process.env.HEARTH_TEST_SEED ?? 5),
      numRuns: 40,
    },
  );
  expect(Math.min(outcomes.restored, outcomes.merged)).toBeGreaterThan(2);

  const large = Array.from({ length: 20_000 }, (_, index) => `line ${index}\r\n${index % 5 ? "" : "}\r\n\r\n"}`).join(
    "",
  );
  h.write({ large });
  await h.run([edit("large", "line 7\r\n", "seven\r\n")]);
  h.write({ large: `${h.read("large")}mine` });
  expect((await h.cli(["undo", "--batch"])).stdout).toContain("Undid the last batch");
  expect(h.read("large") === `${large}mine`).toBe(true);
});

test("a rewound conversation is the earlier one to the byte, through a compaction and into a fork", async () => {
  const { h, hearth, model, session, sessionId, undo } = await start({ files: { a: "one\n" } });
  model.script(
    { thinking: "Hm.", text: "Noted." },
    { thinking: "So.", ...call("batch", { calls: [edit("a", "one", "two")] }) },
    "Done.",
  );
  await session.send("first");
  h.write({ "AGENTS.md": "Use tabs." });
  const { used } = await hearth.call("session/context", { sessionId });
  const { turnId } = await session.send("regretted");
  model.script("A summary.");
  await session.compact();

  expect(await undo({ what: "both", turnId })).toMatchObject({ files: ["a"], prompt: "regretted" });
  expect(h.read("a")).toBe("one\n");
  expect(await hearth.call("session/context", { sessionId })).toMatchObject({ used });
  const fork = await hearth.openSession((await hearth.call("session/fork", { sessionId })).sessionId);
  for (const each of [session, fork]) {
    model.script("Fine.");
    await each.send("again");
    expect(sent(model)).toMatch(/first.*Hm\..*Noted\..*again.*Use tabs/);
    expect(sent(model)).not.toMatch(/regretted|A summary|took back/);
  }
  expect((await undo({ what: "conversation" })).prompt).toBe("again");
  expect((await undo({ what: "conversation" })).prompt).toBe("first");
  await expect(undo({ what: "conversation" })).rejects.toMatchObject({ kind: "NotFound" });
  expect(ofType(await h.events(sessionId), "user.message")).toHaveLength(3);
});

test("a session is told once what changed under it, by whom, and what was taken back", async () => {
  const { h, hearth, sessionId, turn, undo } = await start({ files: { a: "1\n", b: "1\n", c: "1\n", d: "1\n" } });
  const notices = async () =>
    ofType(await h.events(sessionId), "context.added")
      .filter(({ topic }) => topic !== "situation")
      .map(({ text }) => text);
  await turn([..."abcd"].map((path) => ({ tool: "read_file", input: { path } })));
  await turn([bash("echo 2 > d")]);
  expect((await undo()).skipped[0]).toContain("outside a git repository");
  expect(await notices()).toEqual([]);

  const other = await hearth.createSession({ cwd: h.project, settings: YOLO });
  await turn([edit("a", "1", "2")], other);
  h.write({ b: "2\n" });
  rmSync(h.path("c"));
  await turn([edit("d", "2", "3")]);
  const [news, ...more] = await notices();
  expect(news.split("\n").slice(1).sort()).toEqual([
    `- "a" changed by session ${other.id.slice(0, 8)}`,
    '- "b" changed',
    '- "c" deleted',
  ]);
  expect(more).toEqual([]);

  await undo();
  await turn([bash("true")]);
  await turn([bash("true")]);
  expect((await notices()).slice(1)).toEqual([expect.stringContaining("took back your changes to d")]);
});

test("in a repository a command's changes are undone, with git left alone and the rest listed", async () => {
  const files = { a: LINES, "old/tool": "#!/bin/sh\n", crlf: "x\r\n", flag: "f\n", ".gitignore": ".env\n*.log\n" };
  const { h, hearth, model, session, turn, undo } = await start({ files });
  const sh = async (script) => (await h.spawn("sh", ["-ec", script]).finished).stdout;
  await sh(`chmod 755 old/tool; git init -q; git config core.autocrlf true; git add .
    git -c user.name=T -c user.email=t@example.com commit -qm start
    echo dirty >> a; echo draft > untracked; echo secret > .env; echo kept > old.log
    git config core.fsmonitor 'touch ../ran'; git config filter.mark.clean 'touch ../ran; cat'
    echo '* filter=mark' > .git/info/attributes`);
  const tree = () => sh("find . -printf '%p %m\\n' | sort; find . -type f -not -name '*.log' | sort | xargs cksum");
  const before = await tree();
  const command =
    "sed -i s/two/2/ a; rm -r old untracked; echo y > crlf; chmod +x flag; mkdir -p x/y; echo new > x/y/z; " +
    "echo more >> old.log; : > .gitignore";
  await turn([bash(command), edit("a", "2", "II")]);
  const undone = await undo();
  expect(undone.files.toSorted()).toEqual([".gitignore", "a", "crlf", "flag", "old/tool", "untracked", "x/y/z"]);
  expect(undone.skipped).toEqual([expect.stringContaining("old.log (ignored"), expect.stringContaining("outside the")]);
  expect(await tree()).toBe(before);
  expect([before.includes("./.git/index"), h.exists("../ran")]).toEqual([true, false]);

  await turn([bash("mv .env settings; mv old.log flag")]);
  expect(await undo()).toMatchObject({ files: [] });
  expect([h.read("settings"), h.read("flag")]).toEqual(["secret\n", "kept\nmore\n"]);

  model.script(call("bash", { command: "touch mine; until [ -e theirs ]; do sleep 0.02; done" }), "Done.");
  const waiting = session.send("go");
  await until(() => h.exists("mine"));
  await h.run([bash("touch theirs")]);
  await waiting;
  expect((await undo()).skipped[0]).toContain("at the same time");
  expect([h.exists("mine"), h.exists("theirs")]).toEqual([true, true]);

  h.write({ ".git/index": "damaged" });
  expect(await h.run([bash("echo ran")])).toMatchObject([{ ok: true }]);
  expect((await hearth.call("tools/undo", { cwd: h.project })).skipped[0]).toContain("not captured");
});

test("a kept list of files misses nothing that a command does, and takes in nothing from between commands", async () => {
  const many = Object.fromEntries(Array.from({ length: 4100 }, (_, index) => [`many/${index % 40}/${index}`, "x\n"]));
  const h = await startHearth({ files: { ...many, a: LINES, ".gitignore": "*.log\n", "logs/deep/1.log": "" } });
  const hearth = await h.connect();
  const sh = (script) => h.spawn("sh", ["-ec", script]).finished;
  await sh("git init -q; git add .; mkdir -p empty/deep; echo hid > .git/info/exclude; echo 1 > hid");
  const undoOf = async (between, command) => {
    // Until the stamps have settled, nothing is kept.
    await h.run([bash("sleep 0.03"), bash("true")]);
    await sh(between);
    await h.run([bash(command)]);
    return (await hearth.call("tools/undo", { cwd: h.project })).files.toSorted();
  };
  expect(await undoOf("echo mine >> a; echo y > many/0/0", "sed -i s/one/1/ a")).toEqual(["a"]);
  expect([h.read("a"), h.read("many/0/0")]).toEqual([`${LINES}mine\n`, "y\n"]);
  expect(await undoOf("true", "touch empty/deep/new logs/new")).toEqual(["empty/deep/new", "logs/new"]);
  expect(await undoOf("echo 1 > logs/deep/mine", "echo 2 > logs/deep/mine")).toEqual(["logs/deep/mine"]);
  expect(await undoOf(": > .git/info/exclude", "echo 2 > hid")).toEqual(["hid"]);
  expect(await undoOf(": > .gitignore", "echo 2 > logs/deep/1.log")).toEqual(["logs/deep/1.log"]);
  expect([h.read("logs/deep/mine"), h.read("hid"), h.read("logs/deep/1.log")]).toEqual(["1\n", "1\n", ""]);
  expect(await undoOf("true", "for f in many/*/*77; do echo z > $f; done")).toHaveLength(41);
});

test("the journal drops its oldest changes to keep its size, and gc frees what a deleted session held", async () => {
  const { h, hearth, sessionId, turn, undo } = await start({ config: { journalMegabytes: 0.01 } });
  for (const name of "abc") await turn([write(name, name.repeat(4000))]);
  expect([(await undo()).files, (await undo()).files]).toEqual([["c"], ["b"]]);
  await expect(undo()).rejects.toThrow(/no longer holds.*journalMegabytes/);
  expect(h.exists("a")).toBe(true);

  expect((await h.run([{ tool: "gc", input: {} }]))[0].text).toMatch(/freed 0 bytes.*8000 remain.*0 unused prefixes/s);
  await hearth.call("session/delete", { sessionId });
  expect((await h.cli(["batch", "gc"])).stdout).toMatch(/freed 8000 bytes.* 0 remain.*1 unused prefix\./s);
});

test("undo takes back what formatters added, runs no check itself, and passes over a write that a check took back", async () => {
  const config = {
    formatters: { upper: { glob: "*.txt", command: "tr a-z A-Z" } },
    validators: { tidy: { glob: "*.txt", command: "! grep -n 'BAD\\|old' {file}" } },
  };
  const files = { "a.txt": "old\r\nx\r\n", "b.json": "{" };
  const { h, turn, undo } = await start({ config, files });
  const patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: sub/c.txt\n@@\n-old\n+new\n*** End Patch\n";
  const first = await turn([{ tool: "apply_patch", input: { patch } }, edit("b.json", "{", "{}")]);
  await turn([edit("sub/c.txt", "NEW", "bad")]);
  expect([h.read("sub/c.txt"), h.read("b.json")]).toEqual(["NEW\r\nX\r\n", "{}"]);

  expect(await undo()).toMatchObject({ turns: [first] });
  expect([h.read("a.txt"), h.read("b.json"), h.exists("sub")]).toEqual([files["a.txt"], "{", false]);
});

test("an undo that can take nothing back is a failure", async () => {
  const h = await startHearth();
  h.model.script({ calls: [bash("echo 1 > made")] }, "Done.");
  await h.cli(["--yolo", "go"]);
  expect(await h.cli(["undo"])).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Not undone") });
});

test.runIf(process.platform === "linux")("undo names the files whose names are not UTF-8", async () => {
  const { h, turn, undo } = await start({ files: { a: "a\n" } });
  await turn([bash("git init -q; echo 1 > $'gone\\xff'; echo 1 > $'changed\\xfe'; echo 1 > $'same\\xfc'")]);
  await turn([bash("rm gone*; echo 2 >> changed*; echo 3 > $'made\\xfd'; echo b > a")]);
  const skipped = (await undo()).skipped.find((line) => line.includes("not UTF-8")).split("its changes to")[1];
  expect(skipped.match(/\w+\\x../g).sort()).toEqual(["changed\\xfe", "gone\\xff", "made\\xfd"]);
  expect(h.read("a")).toBe("a\n");
});
