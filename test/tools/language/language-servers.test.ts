import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { isAlive, ROOT, startHearth, until } from "../../support/index.ts";
import { edit, openSession, runTool } from "../calls.ts";

const hasBubblewrap = spawnSync("bwrap", "--unshare-all --ro-bind / / --proc /proc true".split(" ")).status === 0;
const TSCONFIG = JSON.stringify({ compilerOptions: { strict: true, lib: ["es5"], types: [] } });
const program = (name) => realpathSync(join(ROOT, "node_modules/.bin", name));

/** A project with its own copies of both servers. */
async function project(files, config = {}) {
  const h = await startHearth({ files, config, env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` } });
  mkdirSync(h.path("node_modules/.bin"), { recursive: true });
  for (const name of ["tsc", "pyright-langserver"]) symlinkSync(program(name), h.path(`node_modules/.bin/${name}`));
  const ask = async (op, target) => (await runTool(h, "code", { op, target })).text;
  return { h, ask, trust: () => h.cli(["trust", "--yes"]) };
}

async function serversOf(h) {
  const daemon = await h.daemonPid();
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  return rows
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => Number(row[1]) === daemon && row.includes("--stdio"))
    .map(([pid]) => Number(pid));
}

/** The usual wait is too short for a busy test machine. */
function patient(name, command, extensions, more = {}) {
  return { languageServers: { [name]: { command, extensions, waitSeconds: 30, ...more } } };
}

test("TypeScript: questions, renames, and changes from outside", async () => {
  const odd = "src/mon café #1.ts";
  const oddBytes = (name) =>
    Buffer.concat([
      Buffer.from(`\ufeffimport { ${name} } from "./sum";\r\nexport const s = ["😀", ${name}(1, 2)]; // total `),
      Buffer.of(0xe9, 13, 10),
    ]);
  const { h, ask, trust } = await project({
    "tsconfig.json": TSCONFIG,
    ".gitignore": "made.ts\n",
    "src/sum.ts":
      "/** Adds up. */\nexport function total(a: number, b: number) {\n  return a + b;\n}\nexport const RATE = 2;\n",
    [odd]: oddBytes("total"),
    "src/shapes.ts":
      'import { RATE } from "./sum";\nexport class A { area() { return RATE; } }\nexport class B { area() { return 2; } }\n',
    "src/use.ts": 'import { made } from "./made";\nexport const n: number = made;\n',
  });
  expect(await runTool(h, "diag", { path: odd })).toMatchObject({
    ok: false,
    text: expect.stringMatching(/skipped.*hearth trust/),
  });
  await trust();
  expect((await h.run([edit("src/sum.ts", "a + b", "b + a")]))[0].text).not.toContain("typescript");
  expect(await serversOf(h)).toEqual([]);

  expect(await ask("diag", odd)).toBe("0 problems in 1 file.");
  expect(await ask("hover", "total")).toMatch(/total\(a: number, b: number\): number[\s\S]*Adds up/);
  expect(await ask("resolve", `${odd}:2:25`)).toMatch(/^src\/sum.ts:2:17: export function total/);
  expect((await ask("refs", "total")).match(/^.*?:\d+:\d+/gm)).toEqual([
    `${odd}:1:10`,
    `${odd}:2:25`,
    "src/sum.ts:2:17",
  ]);
  expect(await ask("resolve", "RATE")).toMatch(/^src\/sum.ts:5:14/);
  expect(await ask("refs", "area")).toMatch(/ambiguous.*\nsrc\/shapes.ts:2:18.*\nsrc\/shapes.ts:3:18/);
  expect(await ask("resolve", "B.area")).toMatch(/^src\/shapes.ts:3:18/);
  expect(await ask("workspace", "tot")).toMatch(/^src\/sum.ts:2:/m);
  expect(await ask("hover", "src/sum.ts:99:1")).toContain("no line 99");

  // A file that is imported, ignored by git and never opened appears, changes and goes.
  expect(await ask("diag", "src/use.ts")).toContain("Cannot find module");
  h.write({ "src/made.ts": "export const made = 111;" });
  expect(await ask("diag", "src/use.ts")).toBe("0 problems in 1 file.");
  h.write({ "src/made.ts": 'export const made = "1";' });
  expect(await ask("diag", "src/use.ts")).toContain("src/use.ts:2:14: error: Type 'string'");
  rmSync(h.path("src/made.ts"));
  expect(await ask("diag", "src/use.ts")).toContain("Cannot find module");

  const [pid] = await serversOf(h);
  const renamed = await h.cli(["batch", "rename:src/sum.ts:2:17:sümme"], { env: { WINDOWID: "another" } });
  expect(renamed.stdout).toContain("3 places in 2 files");
  expect(readFileSync(h.path(odd))).toEqual(oddBytes("sümme"));
  expect(await serversOf(h)).toEqual([pid]);
  await h.run([
    edit("src/sum.ts", "/** Adds", "\n\n/** Adds"),
    { tool: "rename", input: { target: "sümme", to: "total" } },
  ]);
  expect(h.read("src/sum.ts")).toContain("\n\n/** Adds up. */\nexport function total(");
  expect((await h.cli(["batch", "registry"])).stdout).toMatch(/typescript +running/);

  // Neither a denied file nor one outside the folder is shown, and a rename that needs one changes nothing.
  h.writeConfig({ denyPaths: [h.path("src/shapes.ts")] });
  expect(await ask("refs", "RATE")).toMatch(/^src\/sum.ts.*\n\[2 in files that are denied/);
  expect(await runTool(h, "rename", { target: "RATE", to: "X" })).toMatchObject({
    ok: false,
    text: expect.stringContaining("deny list"),
  });
  expect(h.read("src/sum.ts")).toContain("RATE");
  h.writeConfig({});

  process.kill(pid, "SIGKILL");
  h.write({ "src/loose.ts": "export const f = (x) => x;" });
  expect(await ask("diag", "src/loose.ts")).toContain("implicitly has an 'any' type");
  h.write({ "tsconfig.json": TSCONFIG.replace("true", "false") });
  expect(await ask("diag", "src/loose.ts")).toBe("0 problems in 1 file.");

  const last = await serversOf(h);
  expect(last).toHaveLength(1);
  await h.killDaemon();
  await until(() => !last.some(isAlive));
}, 60_000);

test("an edit reports what it introduced, also in a file that the session works on", async () => {
  const { h, trust } = await project(
    {
      "tsconfig.json": TSCONFIG,
      "a.ts": 'export const old: number = "x";\nexport const size = 1;\n',
      "b.ts": 'import { size } from "./a";\nexport const n: number = size;\n',
    },
    patient("typescript", ["tsc", "--lsp", "--stdio"], { ".ts": "typescript" }),
  );
  await trust();
  const session = await openSession(h, { autoApprove: true });
  const result = async (call) =>
    (await session.turn([call])).results.map((event) => (event.result ?? event).text).join();
  await result({ tool: "read_file", input: { path: "b.ts" } });
  expect(await result({ tool: "code", input: { op: "diag", target: "." } })).toContain("1 problem in 2 files");

  expect(await result(edit("a.ts", "export const old", "\n\nexport const old"))).toMatch(
    /typescript: nothing new.*1 from before\)\]$/,
  );
  const twin = await result(edit("a.ts", "\n\n", 'export const twin: number = "y";\n\n'));
  expect(twin.match(/\w\.ts:\d+:\d+: error/g)).toEqual(["a.ts:1:14: error"]);
  expect((await result(edit("a.ts", "size = 1", 'size = ""'))).match(/\w\.ts:\d+:\d+: error/g)).toEqual([
    "b.ts:2:14: error",
  ]);
}, 60_000);

test("pyright: a rename as the first use, and changes from outside", async () => {
  const { h, ask, trust } = await project({
    "lib.py": "def total(a: int) -> int:\r\n    return a\r\n",
    "été dir/app.py": '\ufefffrom lib import total\nprint("😀", total(1))\n',
    "use.py": "from made import made\nn: int = made\n",
  });
  await trust();
  expect((await runTool(h, "rename", { target: "total", to: "amount" })).text).toContain("3 places in 2 files");
  expect(h.read("été dir/app.py")).toBe('\ufefffrom lib import amount\nprint("😀", amount(1))\n');
  expect(h.read("lib.py")).toBe("def amount(a: int) -> int:\r\n    return a\r\n");
  expect(await ask("hover", "été dir/app.py:2:amount")).toContain("(a: int) -> int");
  expect(await ask("workspace", "amou")).toMatch(/^lib.py:1:5/);

  expect(await ask("diag", "use.py")).toContain("could not be resolved");
  h.write({ "made.py": "made = 111\n" });
  expect(await ask("diag", "use.py")).toBe("0 problems in 1 file.");
  h.write({ "made.py": 'made = "1"\n' });
  expect(await ask("diag", "use.py")).toMatch(/use.py:2:10: error: .*not assignable/);
  rmSync(h.path("made.py"));
  expect(await ask("diag", "use.py")).toContain("could not be resolved");
}, 60_000);

/** It only pushes: an empty report on closing, and none at all for a text with SLOW. */
const PUSHING_SERVER = `
const rpc = require(${JSON.stringify(join(ROOT, "node_modules/vscode-jsonrpc/lib/node/main.js"))});
const link = rpc.createMessageConnection(process.stdin, process.stdout);
const publish = (uri, diagnostics) => link.sendNotification("textDocument/publishDiagnostics", { uri, diagnostics });
const start = { line: 0, character: 0 };
link.onRequest("initialize", () => ({ capabilities: {} }));
link.onNotification("textDocument/didClose", ({ textDocument }) => publish(textDocument.uri, []));
link.onNotification("textDocument/didOpen", ({ textDocument: { uri, text } }) => {
  if (!text.includes("SLOW")) publish(uri, text.includes("BAD") ? [{ range: { start, end: start }, message: "bad" }] : []);
});
link.listen();`;

test("configured servers that push, stall, crash or are missing", async () => {
  const languageServers = {
    push: { command: ["node", "server.cjs"], extensions: { ".x": "x" }, waitSeconds: 0.5 },
    broken: { command: ["sh", "-c", "echo >> starts; echo no licence >&2; exit 3"], extensions: { ".y": "y" } },
    absent: { command: ["no-such-server"], extensions: { ".z": "z" }, install: "ask Ann" },
  };
  const { h, ask, trust } = await project({
    "server.cjs": PUSHING_SERVER,
    "a.x": "BAD",
    "a.y": "",
    "a.z": "",
    ".hearth.json": JSON.stringify({ languageServers }),
  });
  expect(await ask("diag", "a.x")).toContain("hearth trust");
  await trust();
  expect(await ask("diag", "a.x")).toContain("a.x:1:1: error: bad");
  h.write({ "a.x": "fine" });
  expect(await ask("diag", "a.x")).toBe("0 problems in 1 file.");
  const [slow] = await h.run([edit("a.x", "fine", "SLOW")]);
  expect(slow).toMatchObject({ ok: true, text: expect.stringMatching(/push: skipped.*not ready/) });

  expect(await ask("diag", "a.z")).toBe("[absent: skipped: it is not installed. To install it: ask Ann]");
  expect(await ask("diag", "a.y")).toMatch(/broken: skipped: it crashed \(3/);
  await ask("diag", "a.y");
  expect(await ask("diag", "a.y")).toContain("3 times in a minute");
  expect(h.read("starts")).toBe("\n\n\n");
}, 60_000);

const VALIDATOR = `
const fs = require("node:fs");
try { fs.appendFileSync("boots", "."); } catch {}
console.log("Booting");
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, file } = JSON.parse(line);
  const text = fs.readFileSync(file, "utf8");
  console.log(JSON.stringify(text.includes("ODD") ? { id } : { id, findings: text.includes("BAD") ? ["line 1: bad"] : [] }));
});`;
const validators = { warm: { glob: "*.txt", command: "node validator.cjs", persistent: true } };

test("a persistent validator boots once", async () => {
  const { h } = await project({ "validator.cjs": VALIDATOR, "a.txt": "one" }, { validators });
  expect((await h.run([edit("a.txt", "one", "two")]))[0].text).toContain("[warm: ok]");
  expect((await h.run([edit("a.txt", "two", "BAD")]))[0]).toMatchObject({
    ok: false,
    text: expect.stringContaining("line 1: bad"),
  });
  expect((await h.run([edit("a.txt", "two", "ODD")]))[0].text).toMatch(/warm: skipped.*its answer is not/);
  expect(h.read("boots")).toBe(".");
});

test.skipIf(!hasBubblewrap)(
  "in the sandbox, long-lived processes read the project and cannot write it",
  async () => {
    const command = ["sh", "-c", `touch escaped; exec "$0" --lsp --stdio`, program("tsc")];
    const { h, ask, trust } = await project(
      { "tsconfig.json": TSCONFIG, "a.ts": 'export const n: number = "";', "validator.cjs": VALIDATOR, "a.txt": "one" },
      { sandbox: true, validators, ...patient("typescript", command, { ".ts": "typescript" }) },
    );
    h.env.PATH += `:${dirname(dirname(dirname(program("tsc"))))}`;
    await trust();
    const before = readdirSync(h.project);
    expect(await ask("diag", "a.ts")).toContain("a.ts:1:14: error");
    expect((await h.run([edit("a.txt", "one", "two")]))[0].text).toContain("[warm: ok]");
    expect(readdirSync(h.project)).toEqual(before);
  },
  60_000,
);
