import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeCode } from "../../../daemon/interchange/claude-code/format.ts";
import { codex } from "../../../daemon/interchange/codex/format.ts";
import { firstRecords } from "../../../daemon/interchange/common/log-lines.ts";
import { ofType } from "../../support/index.ts";
import { folder, headerOf, historyOf, jsonl, load, outline, PNG, saveLog } from "./logs.ts";

const user = (uuid, parentUuid, content, more = {}) => ({
  type: "user",
  uuid,
  parentUuid,
  message: { content },
  ...more,
});
const model = (uuid, parentUuid, content, message = {}) => ({
  type: "assistant",
  uuid,
  parentUuid,
  message: { content, ...message },
});
const call = (id, name = "Read", input = {}) => [{ type: "tool_use", id, name, input }];
const result = (id, content, is_error = false) => [{ type: "tool_result", tool_use_id: id, content, is_error }];
const chain = (length) =>
  Array.from({ length }, (_, n) => (n % 2 ? model : user)(`u${n}`, n ? `u${n - 1}` : null, `say ${n}`));
const read = (records) => load(claudeCode, saveLog(records));

test("lines that share an id are one reply, counted once, whose thinking is shown and never sent", async () => {
  const part = (output_tokens) => ({ id: "m", model: "claude-x", usage: { input_tokens: 7, output_tokens } });
  const { events, tally, again } = await read([
    user("a", null, "Hi"),
    model("b", "a", [{ type: "thinking", thinking: "secret", signature: "sig" }], part(2)),
    model("c", "b", [{ type: "text", text: "One" }], part(2)),
    model("d", "c", [{ type: "text", text: "Two" }], part("90")),
  ]);
  for await (const _ of again());
  expect(outline(events)).toEqual(["user: Hi", "model: (secret) One Two"]);
  expect(tally).toMatchObject({ replies: 1, tokens: { input: 7, output: 90 }, models: new Map([["claude-x", 1]]) });
  expect(JSON.stringify(historyOf(events))).not.toContain("secret");
});

test("parallel calls are gathered from their tree, and the branch written last wins", async () => {
  const { events, tally } = await read([
    user("a", null, "Look"),
    model("b", "a", call("t1"), { id: "m" }),
    model("c", "b", call("t2", "Bash"), { id: "m" }),
    user("d", "c", result("t2", "two", true)),
    model("e", "c", call("t3"), { id: "m" }),
    user("f", "e", result("t3", "three")),
    user("g", "b", result("t1", "one")),
    model("h", "g", "Done"),
    user("i", "h", "Regretted"),
    model("j", "i", call("t4")),
    user("k", "j", result("t4", "four")),
    user("l", "h", "Meant"),
    user("a", null, "Look"),
  ]);
  expect(outline(events)).toEqual([
    "user: Look",
    "model: Read() Bash() Read()",
    "failed: two",
    "ok: three",
    "ok: one",
    "model: Done",
    "user: Meant",
  ]);
  expect([...tally.records.leftOut.values()]).toEqual([4]);
});

test.each([
  ["an absent parent", "gone"],
  ["a loop of parents", "u6"],
])("%s is bridged by file order, and reported", async (_, parent) => {
  const records = chain(8);
  records[4].parentUuid = parent;
  const { events, tally } = await read(records);
  expect(outline(events)).toEqual(outline((await read(chain(8))).events));
  expect(tally.bridged).toEqual([5]);
});

test("torn, misshapen and overlong lines cost only themselves", async () => {
  const lines = chain(8).map((record) => JSON.stringify(record));
  lines[3] = lines[3].slice(0, 30);
  lines[5] = JSON.stringify(model("u5", "u4", 42));
  lines[6] = JSON.stringify(user("u6", "u5", "x".repeat(33 * 2 ** 20)));
  const { events, tally } = await read(`${jsonl(lines)}{"type":"us`);
  expect(outline(events)).toEqual(["user: say 0", "model: say 1", "user: say 2", "user: say 4", "model: say 7"]);
  expect(tally.unreadable.map(({ line }) => line).sort()).toEqual([4, 6, 7, 9]);
});

test("a BOM, CRLF, blank lines, U+2028 and lines longer than a read change nothing", async () => {
  const text = `Grüße\u2028你好 ${"🙂".repeat(200_000)}`;
  const path = saveLog(
    `\ufeff${jsonl([user("a", null, text), "", model("b", "a", "cut \ud83d")]).replaceAll("\n", "\r\n")}`,
  );
  const { events, tally } = await load(claudeCode, path);
  expect(outline(events)).toEqual([`user: ${text}`, "model: cut \ufffd"]);
  expect(tally.unreadableCount).toBe(0);
  const first = await firstRecords(path);
  expect([claudeCode.recognise(first), codex.recognise(first)]).toEqual([true, false]);
});

test("a compaction keeps the whole transcript, and the model gets the summary and the preserved messages", async () => {
  const compactMetadata = { trigger: "auto", preservedMessages: { uuids: ["u1", "u2"] } };
  const { events } = await read([
    ...chain(3),
    {
      type: "system",
      subtype: "compact_boundary",
      uuid: "s",
      parentUuid: null,
      logicalParentUuid: "u2",
      compactMetadata,
    },
    { type: "attachment", uuid: "t", parentUuid: "s", attachment: { type: "date" } },
    user("v", "t", "So far", { isCompactSummary: true }),
    model("w", "v", "After"),
  ]);
  expect(outline(events)).toEqual([
    "user: say 0",
    "model: say 1",
    "user: say 2",
    "summary: So far, keeps 2",
    "model: After",
  ]);
  expect(JSON.stringify(historyOf(events)).match(/say \d|So far|After/g)).toEqual([
    "So far",
    "say 1",
    "say 2",
    "After",
  ]);
});

test("what was injected is not the user's words, and what is unknown is counted", async () => {
  const image = (data) => ({ type: "image", source: { type: "base64", data } });
  const { events, tally, header } = await read([
    { type: "summary", summary: "An old title", leafUuid: "x" },
    user(
      "a",
      null,
      [{ type: "text", text: "<system-reminder>r</system-reminder>" }, { type: "text", text: "See" }, image(PNG)],
      { mood: 1 },
    ),
    user("side", null, "A sub-agent's task", { isSidechain: true }),
    { type: "hologram", uuid: "b", parentUuid: "a" },
    user("c", "b", "<command-name>/cost</command-name>"),
    { type: "attachment", uuid: "d", parentUuid: "c", attachment: { type: "queued_command", prompt: "And this" } },
    model("e", "d", call("t")),
    user("f", "e", result("t", [image(PNG), image(PNG.slice(0, 50))])),
    user("g", "f", "[Request interrupted by user]"),
  ]);
  expect(outline(events)).toEqual([
    "user: See +1 image",
    "context: <system-reminder>r</system-reminder>",
    "context: <command-name>/cost</command-name>",
    "user: And this",
    "model: Read()",
    expect.stringMatching(/^ok: \[An image is left out: the PNG is cut short.* \+1 image$/),
    "context: [Request interrupted by user]",
    "cancelled",
  ]);
  expect(header.title).toBe("An old title");
  expect([...tally.records.unknown, ...tally.fields.unknown]).toEqual([
    ["hologram", 1],
    ["user.mood", 1],
  ]);
});

test("odd names, odd or repeated ids and missing results still give a valid request", async () => {
  const { events } = await read([
    model("a", null, [...call("a.b:0", "mcp.files/read"), ...call("x".repeat(70), "n".repeat(70)), ...call("same")]),
    user("b", "a", [...result("a.b:0", "1"), ...result("same", "2"), ...result("nobody", "3")]),
    model("c", "b", call("same")),
    user("d", "c", result("same", "4")),
  ]);
  const results = historyOf(events).flatMap(({ parts = [] }) => parts.filter(({ type }) => type === "result"));
  expect(results.map(({ text }) => text)).toEqual(["1", expect.stringContaining("No result"), "2", "4"]);
  expect(ofType(events, "turn.ended")).toMatchObject([{ status: "interrupted" }]);
});

test("a session is found where it is placed, and its sub-agent through it", async () => {
  const env = { HOME: join(folder, "home") };
  const path = claudeCode.placeOf(headerOf({ sourceId: "s", cwd: "/my_prøj.v2 x" }), env);
  expect(path).toBe(join(env.HOME, ".claude/projects/-my-pr-j-v2-x/s.jsonl"));
  saveLog(
    [user("a", null, "Go"), model("b", "a", call("t", "Agent", { prompt: "Dig" })), user("c", "b", result("t", "Dug"))],
    path,
  );
  const child = path.replace(".jsonl", "/subagents/agent-k.jsonl");
  saveLog([user("a", null, "Dig", { isSidechain: true, agentId: "k", sessionId: "s" })], child);
  saveLog([{ toolUseId: "t" }], child.replace(".jsonl", ".meta.json"));

  expect(await claudeCode.findLogs(env)).toEqual([path]);
  const { header, events } = await load(claudeCode, path);
  expect(outline(events)).toContain("agent k: Dig");
  expect(header.subAgents).toEqual([{ sourceId: "k", path: child }]);
  expect((await load(claudeCode, child)).header).toMatchObject({ sourceId: "k", parentId: "s" });
});

test("an older version's sub-agent, whose log lies beside its parent's, is found by the call's result", async () => {
  const child = saveLog(
    [user("a", null, "Dig", { isSidechain: true, agentId: "old" })],
    join(folder, "agent-old.jsonl"),
  );
  const toolUseResult = { agentId: "old", prompt: "Dig" };
  const { header, events } = await read([
    user("a", null, "Go"),
    model("b", "a", call("t", "Task")),
    user("c", "b", result("t", "Dug"), { toolUseResult }),
  ]);
  expect(outline(events)).toContain("agent old: Dig");
  expect(header.subAgents).toEqual([{ sourceId: "old", path: child }]);
});
