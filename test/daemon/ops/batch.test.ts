import { expect, test } from "vitest";
import { call, nextApproval, ofType, startSession, untilIdle, YOLO } from "../../support/index.ts";
import { edit } from "../../tools/calls.ts";

const bash = (command) => ({ tool: "bash", input: { command } });
const batch = (...calls) => call("batch", { calls });

test("a batch's writes get one approval with one diff, and the command after them sees them", async () => {
  const { h, model, session } = await startSession({ files: { a: "one\n", b: "uno\n" } });
  model.script(
    batch(edit("a", "one", "two"), edit("a", "two", "three"), edit("b", "uno", "dos"), bash("command cat a b")),
    "Done.",
  );
  const asked = [];
  await session.send("go", { onApproval: (approval) => asked.push(approval) && "allow" });
  expect(asked).toMatchObject([
    { tool: "batch", diff: expect.stringMatching(/-one\n\+three.*-uno\n\+dos/s) },
    { command: "command cat a b" },
  ]);
  expect(model.lastRequest.results).toMatchObject([
    { ok: true, text: expect.stringContaining("--- $ command cat a b --- ok\nthree\ndos") },
  ]);
  expect(ofType(await h.events(session.id), "tool.finished")[0].calls).toHaveLength(4);
});

test("if one write fails, none is applied and no command runs", async () => {
  const { h, model, session } = await startSession({ files: { a: "one\n" }, settings: YOLO });
  model.script(batch(edit("a", "one", "two"), edit("a", "absent", "x"), bash("touch ran")), "Done.");
  await session.send("go");
  expect([h.read("a"), h.exists("ran"), model.lastRequest.results[0].ok]).toEqual(["one\n", false, false]);
});

test.each(["SIGKILL", "SIGTERM"])(
  "a batch that waits through %s goes on where it was, and repeats nothing",
  async (signal) => {
    const { h, hearth, model, sessionId } = await startSession();
    model.script(
      batch(bash("echo x >> log"), bash("echo x >> log"), { tool: "read_file", input: { path: "log" } }),
      "Done.",
    );
    await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
    await hearth.call("approval/answer", { approvalId: (await nextApproval(hearth)).approvalId, decision: "allow" });
    const second = await nextApproval(hearth);
    await h.killDaemon(signal);
    expect(h.read("log")).toBe("x\n");

    await hearth.call("approval/answer", { approvalId: second.approvalId, decision: "allow" });
    await untilIdle(hearth, sessionId);
    expect(h.read("log")).toBe("x\nx\n");
    expect(model.lastRequest.results[0].text.match(/^--- .* ok$/gm)).toHaveLength(3);
  },
);

test("a batch gives no right that single calls lack", async () => {
  const { h, model, session } = await startSession({
    settings: YOLO,
    disableTools: ["bash"],
    files: { id_rsa: "SECRET" },
  });
  const outside = { tool: "write_file", input: { path: "../outside", content: "x" } };
  model.script(
    batch(bash("touch ran")),
    batch(outside),
    batch({ tool: "read_file", input: { path: "id_rsa" } }),
    batch({ tool: "batch", input: { calls: [] } }),
    batch({ tool: "calls" }),
    "Done.",
  );
  await session.send("go");
  expect(model.lastRequest.results.map(({ text }) => text)).toEqual(
    ["no tool bash", "needs approval", "deny list", "another batch", "no tool calls"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect([h.exists("ran"), h.exists("../outside")]).toEqual([false, false]);
});

test("with edit_file and write_file switched off, no file tool writes", async () => {
  const { h, hearth, model, session, sessionId } = await startSession({
    settings: YOLO,
    disableTools: ["edit_file", "write_file"],
  });
  const input = { patch: "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch\n" };
  model.script(
    call("apply_patch", input),
    batch({ tool: "apply_patch", input }),
    batch({ tool: "append", input: { path: "a", content: "x" } }),
    "Done.",
  );
  await session.send("go");
  expect(model.lastRequest.results.map(({ text }) => /no tool (\w+)/.exec(text)?.[1])).toEqual([
    "apply_patch",
    "apply_patch",
    "append",
  ]);
  expect(h.exists("a")).toBe(false);
  const { tools } = await hearth.call("session/tools", { sessionId });
  expect(tools.find(({ name }) => name === "apply_patch").isOn).toBe(false);
});
