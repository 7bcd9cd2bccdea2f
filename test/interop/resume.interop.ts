import { mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { claudeCode } from "../../daemon/interchange/claude-code/format.ts";
import { codex } from "../../daemon/interchange/codex/format.ts";
import { exported, folder, headerOf, IMAGE, load, ours, outline, saveLog } from "../daemon/interchange/logs.ts";
import { ScriptedModel } from "../support/index.ts";

const { turn, reply, call, result } = ours;
const thinking = { type: "thinking", text: "@thought", native: { signature: "ours" } };
const PLAIN = [
  ...turn(
    "1",
    { text: "@ask Grüße\u2028你好", images: [IMAGE] },
    reply(thinking, "@looking", call("a", "read", { path: "@path" }), call("b.odd:1", "shell"), call("c", "read")),
    { type: "context.added", topic: "news", text: "@news" },
    result("b.odd:1", "@failure", { ok: false }),
    result("a", "@content", { images: [IMAGE] }),
    reply("@answer"),
  ),
  ...turn("2", "@regretted", reply("@undone")),
  ours.rewind("2"),
  ...turn("3", "@again", reply("@final")),
];
const COMPACTED = [...PLAIN, ...turn("4", "@kept", ours.compaction("@summary", ["@words"], 1), reply("@after"))];

async function place(format, events) {
  const model = await ScriptedModel.start();
  onTestFinished(() => model.close());
  model.respond(() => "@resumed");
  const HOME = mkdtempSync(join(folder, "home-"));
  const cwd = join(HOME, "my_prøj.v2");
  mkdirSync(cwd);
  await execa("git", ["init", "-q", cwd]);
  const header = headerOf({ cwd, title: "Exported" });
  const path = saveLog(await exported(format, events, header), format.placeOf(header, { HOME }));
  saveLog(codexConfig(model.url), join(HOME, ".codex", "config.toml"));
  const env = {
    HOME,
    TMPDIR: mkdtempSync(join(folder, "tmp-")),
    PATH: `${process.env.HEARTH_PEERS}:${process.env.PATH}`,
    MOCK_API_KEY: "dummy",
    ANTHROPIC_API_KEY: "dummy",
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  return { model, path, id: header.sourceId, run: execa({ cwd, env, extendEnv: false, timeout: 40_000 }) };
}

function codexConfig(url) {
  return `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
features = { plugins = false, apps = false }
model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }
`;
}

async function resume(format, events) {
  const { model, run, id, path } = await place(format, events);
  const start = run({ stdin: "ignore" });
  await (format === codex ? start`codex exec resume ${id} @next` : start`claude -p @next -r ${id}`);
  const { body, results } = model.lastRequest;
  const sent = JSON.stringify(body.input ?? body.messages);
  return { sent, results, path, marks: sent.match(MARKS).join(" ") };
}

const MARKS =
  /@(thought|ask|looking|path|news|failure|content|answer|regretted|undone|again|final|kept|summary|words|after|next)\b/g;

test.each([claudeCode, codex])(
  "$name sends the whole history of an export, and we read what it adds",
  async (format) => {
    const { sent, marks, results, path } = await resume(format, PLAIN);
    expect(marks).toBe("@ask @looking @path @content @failure @news @answer @again @final @next");
    expect(sent).toContain("Grüße\u2028你好");
    expect(sent.match(/"type":"(input_)?image"/g)).toHaveLength(2);
    expect(results.map(({ id }) => id)).toEqual(["a", "call_renamed_1", "c"]);
    const { events, tally } = await load(format, path);
    const spoken = outline(events).filter((line) => !line.startsWith("context"));
    expect(spoken.slice(-3)).toEqual(["model: @final", "user: @next", "model: @resumed"]);
    expect(tally.unreadable).toEqual([]);
  },
);

test.each([claudeCode, codex])("$name sends the summary in place of what was compacted", async (format) => {
  const { marks } = await resume(format, COMPACTED);
  expect(marks).toBe(`${format === codex ? "@words @summary" : "@summary @words"} @kept @after @next`);
});

test("codex lists an export among its threads", async () => {
  const { run, id } = await place(codex, PLAIN);
  const server = run({ reject: false })`codex app-server`;
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "hearth", version: "0" } } });
  let threads = [];
  for await (const line of server) {
    const message = JSON.parse(line);
    if (message.id === 1) {
      send({ method: "initialized" });
      send({ id: 2, method: "thread/list", params: {} });
    } else if (message.id === 2) {
      threads = message.result.data;
      server.stdin.end();
    }
  }
  expect(threads).toMatchObject([{ id, preview: expect.stringContaining("@ask") }]);
});
