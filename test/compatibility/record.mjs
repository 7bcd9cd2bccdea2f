// Records a release for the compatibility tests: node test/compatibility/record.mjs BUILT_CHECKOUT NAME
// The release's own CLI, library, daemon and scripted model make the database.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { PROJECT, STAGE, takeStage } from "./stage.mjs";
import { importFrom, surfaceOf } from "./surface.mjs";

const FILES = {
  "AGENTS.md": "Keep the list short.\n",
  ".hearth.json": JSON.stringify({ ops: { greet: { command: "echo hello from a trusted op" } } }),
  "list.txt": "milk\n",
};

const [checkout, name] = process.argv.slice(2);
if (!checkout || !name) throw new Error("Usage: node test/compatibility/record.mjs BUILT_CHECKOUT NAME");
const root = resolve(checkout);
const out = join(import.meta.dirname, "releases", name);
if (existsSync(out)) throw new Error(`${out} exists, and the record of a release never changes.`);

const surface = await surfaceOf(root);
const support = await importFrom(root, 'export { ScriptedModel } from "./test/support/model.ts";');
const { connect } = await import(pathToFileURL(join(root, "dist", "sdk.js")).href);
const leaveStage = await takeStage(FILES);
const model = await support.module.ScriptedModel.start();
const env = {
  PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
  HOME: STAGE,
  HEARTH_HOME: join(STAGE, "state"),
  ANTHROPIC_API_KEY: "sk-ant-dummy",
  ANTHROPIC_BASE_URL: model.url,
};
const cli = (...args) =>
  promisify(execFile)(process.execPath, [join(root, "dist", "hearth.cjs"), ...args], { cwd: PROJECT, env });
const calling = (tool, input) => ({ thinking: `This needs ${tool}.`, calls: [{ tool, input }] });
const editing = (from, to) => calling("edit_file", { path: "list.txt", old_string: from, new_string: to });

try {
  await cli("trust", "--yes");
  const hearth = await connect({ name: "recorder", env, approver: true, reconnect: false });
  const facts = await play(hearth).finally(() => hearth.close());
  await cli("daemon", "stop");
  assert.deepEqual(model.refusals, []);
  const database = join(env.HEARTH_HOME, "hearth.db");
  assert(!existsSync(`${database}-wal`), "The daemon left a part of the database in its write-ahead log.");
  const files = Object.fromEntries(
    readdirSync(PROJECT).map((file) => [file, readFileSync(join(PROJECT, file), "utf8")]),
  );
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, "hearth.db.gz"), gzipSync(readFileSync(database)));
  writeFileSync(join(out, "facts.json.gz"), gzipSync(JSON.stringify({ ...facts, files })));
  writeFileSync(join(out, "surface.json"), `${JSON.stringify(surface, null, 1)}\n`);
} finally {
  await cli("daemon", "stop", "--now").catch(() => {});
  await model.close();
  support.close();
  leaveStage();
}

async function play(hearth) {
  await hearth.call("permissions/add", { cwd: PROJECT, effect: "deny", rule: "bash(touch)", scope: "project" });

  const worked = await hearth.createSession({ cwd: PROJECT });
  const turn = async (text, ...replies) => {
    model.script(...replies);
    assert.equal((await worked.send(text, { onApproval: () => "allow" })).status, "completed");
  };
  const task = { agent: "reader", prompt: "What is on the list?" };
  await turn("Look around.", calling("spawn_agents", { tasks: [task] }), "Milk.", "The list has milk.");
  await turn("Make it juice.", editing("milk", "juice"), "It is juice.");
  await hearth.call("session/undo", { sessionId: worked.id, what: "both" });
  await turn("Make it tea.", editing("milk", "tea"), { thinking: "That worked.", text: "It is tea." });
  const workedRequest = model.lastRequest.body;

  const waiting = await hearth.createSession({ cwd: PROJECT });
  model.script(calling("bash", { command: "echo ran >> ran.txt" }));
  await hearth.call("session/prompt", { sessionId: waiting.id, text: "Leave a mark.", unattended: "wait" });
  while ((await waiting.info()).state !== "waiting") await sleep(20);

  const { sessions: children } = await hearth.call("session/list", { parentId: worked.id });
  assert.equal(children.length, 1);
  const events = {};
  for (const sessionId of [worked.id, waiting.id, children[0].sessionId]) {
    events[sessionId] = [];
    const session = await hearth.openSession(sessionId);
    (await session.watch({ onEvent: (event) => events[sessionId].push(event) }))();
  }
  return {
    events,
    worked: { sessionId: worked.id, request: workedRequest },
    waiting: { sessionId: waiting.id, request: model.lastRequest.body },
  };
}
