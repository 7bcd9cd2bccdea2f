// What undo costs in time and room, and how long one operation keeps other clients waiting.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import { type Goal, printGoals } from "./goal.ts";
import { commitAll, writeSources } from "./repository.ts";
import { interleaved, printTable, Rig, timed, withRig } from "./rig.ts";

type Print = typeof printTable;

const PARTS = { capture, journal, stalls };
const EVENTS = 20_000;
const FILES_REPLACED = 200;
const EDITS = 10;
/** One stat of each file, in C and on every core. A capture needs two. */
const LOOK = ["git", "diff-files", "--name-only"];

/** Without `against`, a built checkout of 7a6f5d6, the rows that compare with it are NaN. */
export async function goals(against?: string): Promise<Goal[]> {
  const rig = await Rig.start();
  try {
    const rows: Goal[] = [];
    for (const part of Object.values(PARTS)) rows.push(...(await part(rig, () => {}, against)));
    return rows;
  } finally {
    await rig.close();
  }
}

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: { against: { type: "string" } }, allowPositionals: true });
  const unknown = positionals.find((name) => !Object.hasOwn(PARTS, name));
  if (unknown) throw new Error(`There is no part ${unknown}. The parts are: ${Object.keys(PARTS).join(", ")}.`);
  await withRig(async (rig) => {
    const rows: Goal[] = [];
    for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS))
      rows.push(...(await PARTS[name](rig, printTable, values.against)));
    printGoals(rows.map((goal) => ({ goal, advice: "Add --against DIR, a built checkout of 7a6f5d6." })));
  });
}

async function run(hearth, cwd: string, tool: string, input: object): Promise<void> {
  const [{ ok, text }] = (await hearth.call("tools/run", { cwd, calls: [{ tool, input }] })).results;
  if (!ok) throw new Error(text);
}

async function completed(turn): Promise<void> {
  const { status, reason } = await turn;
  if (status !== "completed") throw new Error(`A turn ${status}: ${reason}`);
}

const openDatabase = (rig: Rig, home: string) => new Sqlite(join(rig.env(home).HEARTH_HOME, "hearth.db"));

async function capture(rig: Rig, print: Print, against?: string): Promise<Goal[]> {
  const builds = { this: await rig.connect("capture") };
  if (against) {
    const sdk = resolve(against, "dist", "sdk.js");
    if (!existsSync(sdk)) throw new Error(`${against} is no built checkout. Run \`npm ci && npm run build\` there.`);
    const { connect } = await import(pathToFileURL(sdk).href);
    builds.other = await connect({ name: "bench", env: rig.env("capture-other"), reconnect: false });
  }
  const edited = "src/part0/file7.ts";
  const commands = { "bash true": "true", "A command that edits a file": `echo // more >> ${edited}` };
  const table = [["Median, ms", "This build", "The other", "One look by git"]];
  const rows: Goal[] = [];
  for (const [files, atMost, passes] of [
    [10_000, 0.2, 9],
    [100_000, 1, 5],
  ]) {
    const cwd = join(rig.scratch, `repository-${files}`);
    writeSources(cwd, files);
    commitAll(cwd);
    const where = `in ${files.toLocaleString("en")} files`;
    const measure = (hearth, command: string) => () => timed(() => run(hearth, cwd, "bash", { command }));
    table.push([`The first command ${where}`, await measure(builds.this, "true")()]);
    for (const [name, command] of Object.entries(commands)) {
      const each = Object.entries(builds).map(([build, hearth]) => [build, measure(hearth, command)]);
      const measures = { ...Object.fromEntries(each), look: () => rig.time(LOOK, rig.env("floor"), "", cwd) };
      const { this: own, other = Number.NaN, look } = await interleaved(measures, passes, 1);
      table.push([`${name} ${where}`, own, other, look]);
      rows.push([`${name} with its undo capture ${where}, to 7a6f5d6's`, own / other, atMost, (2 * look) / other]);
    }
    const before = readFileSync(join(cwd, edited), "utf8");
    await run(builds.this, cwd, "bash", { command: `rm ${edited}` });
    await builds.this.call("tools/undo", { cwd });
    if (readFileSync(join(cwd, edited), "utf8") !== before) throw new Error(`Undo does not work ${where}.`);
  }
  print(table);
  for (const hearth of Object.values(builds)) await hearth.call("daemon/stop", {});
  return rows;
}

/** Goes by the pages that the whole database uses, and the text hardly compresses. */
async function journal(rig: Rig): Promise<Goal[]> {
  const hearth = await rig.connect("journal");
  const line = (index: number) => `${index}: ${createHash("sha384").update(`${index}`).digest("base64")}\n`;
  writeFileSync(join(rig.project, "large.txt"), Array.from({ length: 14_600 }, (_, index) => line(index)).join(""));
  const edit = (index: number) =>
    run(hearth, rig.project, "edit_file", { path: "large.txt", old_string: line(index), new_string: "Edited.\n" });
  const database = openDatabase(rig, "journal");
  const used = database
    .prepare(
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    )
    .pluck();
  await edit(1);
  const before = used.get();
  for (let count = 1; count <= EDITS; count++) await edit(count * 1400);
  const added = (used.get() - before) / EDITS;
  database.close();
  return [["KB stored for a one-line edit of a 1 MB file, after the first", added / 1000, 20]];
}

async function stalls(rig: Rig, print: Print): Promise<Goal[]> {
  const sessionId = await longSession(rig, "stalls");
  const hearth = await rig.connect("stalls");
  const cwd = join(rig.scratch, "replaced");
  mkdirSync(cwd);
  writeSources(cwd, FILES_REPLACED, { functions: 50 });
  const editor = await hearth.createSession({ cwd, settings: { autoApprove: true } });
  // What is loaded once in a daemon's life is no part of any one operation.
  rig.model.script({ calls: [{ tool: "write_file", input: { path: "first.ts", content: "export {};\n" } }] }, "Done.");
  await completed(editor.send("go"));

  const out = join(rig.scratch, "exported.jsonl");
  const replace = { pattern: "_7(value", replacement: "_seven(value" };
  const operations = {
    "first turn after a restart": async () => completed((await hearth.openSession(sessionId)).send("bench-rounds=0")),
    rewind: () => hearth.call("session/undo", { sessionId, what: "conversation" }),
    fork: () => hearth.call("session/fork", { sessionId }),
    export: () => hearth.call("log/export", { sessionId, to: "hearth", out }),
    delete: () => hearth.call("session/delete", { sessionId }),
    async import() {
      const { outcome } = await hearth.call("log/import", { path: out });
      if (outcome !== "added") throw new Error(`The import was ${outcome}.`);
    },
    async replace() {
      rig.model.script(
        { calls: [{ tool: "batch", input: { calls: [{ tool: "replace", input: replace }] } }] },
        "Done.",
      );
      await completed(editor.send("go"));
    },
    diff: () => hearth.call("session/diff", { sessionId: editor.id }),
    async undo() {
      const { files } = await hearth.call("session/undo", { sessionId: editor.id });
      if (files.length !== FILES_REPLACED) throw new Error(`Undo put back ${files.length} files.`);
    },
  };
  const { pid, socket } = await hearth.call("daemon/status", {});
  const asker = new Worker(`(${askOverAndOver})(require)`, { eval: true, workerData: { pid, socket } });
  const longest = async () => {
    asker.postMessage("report");
    return (await once(asker, "message"))[0];
  };
  const table = [];
  try {
    for (const [name, operation] of Object.entries(operations)) {
      await longest();
      const ms = await timed(operation);
      // The checkpoint that follows a write counts too.
      await sleep(400);
      const { wait, busy } = await longest();
      table.push([name, ms, wait, busy]);
    }
  } finally {
    await asker.terminate();
  }
  print([["ms", "Takes", "Longest wait of another client", "Most CPU time in one wait"], ...table]);
  return table.map(([name, , wait]) => [`Longest stall of other clients, ms: ${name}`, wait, 50]);
}

/** Runs as a thread of its own, so that the model's work in this one is not taken for the daemon's. */
function askOverAndOver(load): void {
  const { parentPort, workerData } = load("node:worker_threads");
  const { pid, socket: path } = workerData;
  const fs = load("node:fs");
  const counter = `/proc/${pid}/task/${pid}/schedstat`;
  const cpuMs = () =>
    fs.existsSync(counter) ? Number.parseInt(fs.readFileSync(counter, "utf8"), 10) / 1e6 : Number.NaN;
  const socket = load("node:net").connect(path);
  let [longest, start, cpu] = [{ wait: 0, busy: 0 }, 0, 0];
  const ask = () => {
    [cpu, start] = [cpuMs(), performance.now()];
    socket.write('{"jsonrpc":"2.0","id":1,"method":"daemon/status"}\n');
  };
  socket.on("connect", ask).on("data", () => {
    longest = { wait: Math.max(longest.wait, performance.now() - start), busy: Math.max(longest.busy, cpuMs() - cpu) };
    setTimeout(ask, 1);
  });
  parentPort.on("message", () => {
    parentPort.postMessage(longest);
    longest = { wait: 0, busy: 0 };
  });
}

/** Repeats the events of a real turn in the database. A fork of that has all the tables that are derived from a log. */
async function longSession(rig: Rig, home: string): Promise<string> {
  const hearth = await rig.connect(home);
  const session = await hearth.createSession({ cwd: rig.project });
  await completed(session.send("bench-rounds=0"));
  const { seq: start } = await hearth.call("session/get", { sessionId: session.id });
  await completed(session.send("bench-rounds=10"));
  const database = openDatabase(rig, home);
  const turn = database.prepare("SELECT type, json FROM events WHERE seq > ? ORDER BY seq").all(start);
  const insert = database.prepare("INSERT INTO events (session_id, seq, type, json) VALUES (?, ?, ?, ?)");
  database.transaction(() => {
    let seq = start + turn.length;
    for (let copy = 0; seq < EVENTS; copy++) {
      for (const { type, json } of turn) {
        const renamed = json.replace(/"(id|turnId|promptId|callId|requestId|key)":"/g, `$&${copy}-`);
        insert.run(session.id, ++seq, type, JSON.stringify({ ...JSON.parse(renamed), seq }));
      }
    }
    database.prepare("UPDATE sessions SET seq = ?").run(seq);
  })();
  database.close();
  const { sessionId } = await hearth.call("session/fork", { sessionId: session.id });
  await rig.stopDaemon(home);
  return sessionId;
}
