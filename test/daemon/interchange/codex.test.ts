import { join } from "node:path";
import { expect, test } from "vitest";
import { claudeCode } from "../../../daemon/interchange/claude-code/format.ts";
import { codex } from "../../../daemon/interchange/codex/format.ts";
import { ofType } from "../../support/index.ts";
import { exported, folder, headerOf, load, outline, PNG, saveLog } from "./logs.ts";

const line = (type, payload) => ({ timestamp: "2026-01-02T03:04:05.000Z", type, payload });
const meta = (more = {}) => line("session_meta", { id: "s", cwd: "/p", cli_version: "0.9.0", ...more });
const item = (type, more) => line("response_item", { type, ...more });
const event = (type, more) => line("event_msg", { type, ...more });
const say = (role, text) => item("message", { role, content: [{ type: "input_text", text }] });
const script = (call_id, input) => item("custom_tool_call", { call_id, name: "exec", input });
const output = (call_id, output) => item("custom_tool_call_output", { call_id, output });
const read = (records) => load(codex, saveLog([meta(), ...records]));

test("items become one reply, with failures that only events tell of and tokens counted once", async () => {
  const usage = { input_tokens: 100, cached_input_tokens: 60, output_tokens: 9, total_tokens: 109 };
  const { events, tally } = await read([
    say("developer", "Rules"),
    say("user", "<environment_context>bash</environment_context>"),
    line("turn_context", { model: "gpt-x", mood: 1 }),
    say("user", "Run"),
    item("reasoning", { summary: [{ text: "hm" }], encrypted_content: "e" }),
    say("assistant", "Running"),
    script("a", 'run("ls")'),
    script("b", 'run("false")'),
    line("token_usage_record", { usage }),
    event("exec_command_end", { call_id: "a", exit_code: "0" }),
    event("item_completed", {
      item: { type: "CommandExecution", id: "exec-1", command: ["sh", "false"], status: "failed" },
    }),
    output("a", [{ type: "input_image", image_url: `data:image/png;base64,${PNG}` }]),
    event("exec_command_end", { call_id: "b", exit_code: 0 }),
    output("b", "Script completed"),
    event("token_count", { info: { total_token_usage: usage, last_token_usage: usage } }),
    line("hologram", {}),
    event("turn_aborted"),
  ]);
  expect(outline(events)).toEqual([
    "user: Run",
    "model: (hm) Running exec() exec()",
    "ok:  +1 image",
    "failed: Script completed",
    "cancelled",
  ]);
  const [reply] = ofType(events, "assistant.message");
  expect(reply).toMatchObject({ model: "gpt-x", usage: { input: 40, cacheRead: 60, output: 9 } });
  expect(reply.blocks[2].input).toEqual({ input: 'run("ls")' });
  expect([...tally.records.unknown, ...tally.fields.unknown]).toEqual([
    ["hologram", 1],
    ["turn_context.mood", 1],
  ]);
});

test("the first versions, which had no envelope, are read too", async () => {
  const records = [
    { id: "old", timestamp: "2025-05-01T00:00:00Z", instructions: null },
    { record_type: "state" },
    say("user", "Hi").payload,
    { type: "local_shell_call", call_id: "c", action: { command: ["false"] } },
    { type: "function_call_output", call_id: "c", output: '{"output":"no","metadata":{"exit_code":1}}' },
  ];
  expect([codex.recognise(records), claudeCode.recognise(records)]).toEqual([true, false]);
  const { header, events } = await load(codex, saveLog(records));
  expect(header).toMatchObject({ sourceId: "old", startedAt: Date.UTC(2025, 4, 1) });
  expect(outline(events)).toEqual(["user: Hi", "model: shell()", "failed: no"]);
});

test("turns that were rolled back are left out", async () => {
  const turn = (name) => [say("user", name), say("assistant", name)];
  const back = (num_turns) => event("thread_rolled_back", { num_turns });
  const { events } = await read([
    ...turn("A"),
    ...turn("B"),
    ...turn("C"),
    back(1),
    ...turn("D"),
    back(2),
    ...turn("E"),
  ]);
  expect(outline(events)).toEqual(["user: A", "model: A", "user: E", "model: E"]);
});

test("a compaction keeps the user's words, and one that cannot be read keeps everything", async () => {
  const history = [say("developer", "Rules"), say("user", "Kept"), say("user", "Summary")].map(
    ({ payload }) => payload,
  );
  const { events } = await read([
    say("user", "First"),
    line("compacted", { message: "Old style" }),
    line("compacted", { message: "Summary", replacement_history: history }),
    line("compacted", { message: "", replacement_history: [{ type: "compaction", encrypted_content: "e" }] }),
  ]);
  expect(ofType(events, "history.compacted")).toMatchObject([
    { summary: "Old style", userWords: ["First"] },
    { summary: "Summary", userWords: ["Kept"] },
  ]);
  expect(ofType(events, "notice")).toHaveLength(1);
});

test("a sub-agent of a later day is found through its parent, and is no session of its own", async () => {
  const env = { CODEX_HOME: join(folder, "codex") };
  const [parent, child] = [headerOf(), headerOf({ startedAt: Date.UTC(2026, 1, 1) })];
  const started = { type: "SubAgentActivity", kind: "started", id: "c", agent_thread_id: child.sourceId };
  const spawn = item("function_call", { call_id: "c", name: "spawn_agent", arguments: '{"message":"Dig"}' });
  const path = saveLog(
    [meta(), say("user", "Go"), spawn, event("item_completed", { item: started })],
    codex.placeOf(parent, env),
  );
  const childPath = saveLog([meta({ parent_thread_id: "s" })], codex.placeOf(child, env));

  expect(await codex.findLogs(env)).toEqual([path]);
  const { header, events } = await load(codex, path);
  expect(header.subAgents).toEqual([{ sourceId: child.sourceId, path: childPath }]);
  expect(outline(events)).toContain(`agent ${child.sourceId}: Dig`);
});

test("an export replays the original header, but for what would stop Codex", async () => {
  const original = meta({ git: { branch: "main" }, model_provider: "gone", history_mode: "paginated" });
  const { header, events } = await load(codex, saveLog([original]));
  const { payload } = JSON.parse(await exported(codex, events, { ...header, sourceId: "new" }));
  expect(payload).toEqual({
    id: "new",
    timestamp: original.timestamp,
    cwd: "/p",
    cli_version: "0.9.0",
    originator: "hearth",
    source: "cli",
    git: { branch: "main" },
  });
});
