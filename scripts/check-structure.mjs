// Holds the shape of the source: no cycles among files or folders, the order of the floors, and folders of a size
// that can be read. Type imports count, which the linter's own check of cycles lets pass.
import { readdirSync, readFileSync } from "node:fs";
import { posix, resolve } from "node:path";

/**
 * Each folder imports only those that stand before it, where "." stands for the files beside the folders.
 * `docs/architecture.md` says what each is for.
 */
const FLOORS = {
  ".": ["protocol", "tools", "daemon", "client"],
  tools: [
    ...[".", "text", "changes", "syntax", "sandbox", "programs"],
    ...["files", "search", "edit", "patch", "code", "shell", "git", "checks", "language", "web", "mcp", "forge"],
    ...["read-only", "runner", "builtin", "guard"],
  ],
  daemon: [
    ...["store", "config", "streaming", "log", "processes", "clients", "providers", "agent", "metering"],
    ...["approvals", "extensions", "undo", "interchange", "workspaces", "ops", "worktrees", "review"],
    ...["subagents", "goals", "turn", "sessions", "landing", "automation", "server", "doctor"],
  ],
  client: ["core", "sdk", "display", "args", "ui", "web", "editors", "acp", "mcp", "tui", "cli"],
  "client/web": ["wire", "page", "server"],
  "client/editors/vscode": ["wire", "panel", "host"],
  "client/cli": ["io", "steps", "attempts", "mcp", "service", "completion", "commands"],
  "client/tui": ["text", "terminal", "session", "widgets", "review", "commands", "board"],
};
const MOST_FILES = 20;
/** A file for each line of a table. */
const TABLES = /\/(commands|methods|handlers)$/;
/** These run in a browser too. */
const WITHOUT_NODE = /^client\/(core|ui|web\/page|editors\/vscode\/panel)\//;

const root = resolve(process.argv[2] ?? `${import.meta.dirname}/..`);
const { dirname, join } = posix;
const files = FLOORS["."]
  .flatMap((top) =>
    readdirSync(`${root}/${top}`, { recursive: true }).map((path) => join(top, path.replaceAll("\\", "/"))),
  )
  .filter((path) => /\.tsx?$/.test(path));

function importsOf(file) {
  const found = readFileSync(`${root}/${file}`, "utf8").matchAll(
    /^(?:import|export)( type)?\b[^;]*?from "([^"]+)"|^import "([^"]+)"|\bimport\("([^"]+)"\)/gm,
  );
  return [...found].map(([, isType, ...names]) => {
    const name = names.find(Boolean);
    return { from: file, to: name.startsWith(".") ? join(dirname(file), name) : name, isType: Boolean(isType) };
  });
}

const imports = files.flatMap(importsOf);
const inner = imports.filter(({ to }) => files.includes(to));

/** The two folders or files, side by side in one folder, that an import leads from and to. */
function siblingsOf({ from, to }) {
  const [left, right] = [from.split("/"), to.split("/")];
  const depth = left.findIndex((step, index) => step !== right[index]) + 1;
  return [left.slice(0, depth).join("/"), right.slice(0, depth).join("/")];
}

/** One shortest cycle through each part that has any, as the imports that make it. */
function* cyclesAmong(endsOf) {
  const edges = new Map();
  for (const each of inner) {
    const [from, to] = endsOf(each);
    if (from !== to) edges.set(from, (edges.get(from) ?? new Map()).set(to, each));
  }
  const reported = new Set();
  for (const start of edges.keys()) {
    if (reported.has(start)) continue;
    const ways = new Map([...edges.get(start)].map(([to, each]) => [to, [each]]));
    for (const [node, way] of ways) {
      for (const [to, each] of edges.get(node) ?? []) if (!ways.has(to)) ways.set(to, [...way, each]);
    }
    for (const each of ways.get(start) ?? []) reported.add(endsOf(each)[0]);
    if (ways.has(start))
      yield ways
        .get(start)
        .map(({ from, to }) => `\n  ${from} imports ${to}`)
        .join("");
  }
}

function* floorFaults() {
  for (const each of inner) {
    const [from, to] = siblingsOf(each).map((path) => path.split("/").at(-1));
    const floors = FLOORS[dirname(siblingsOf(each)[0])];
    // The files beside the floors, such as `main.ts`, wire them together.
    if (!floors || from.includes(".")) continue;
    if (!floors.includes(from)) yield `${each.from} is on no floor. Add ${from} to scripts/check-structure.mjs.`;
    else if (!floors.slice(0, floors.indexOf(from)).includes(to.includes(".") ? "." : to))
      yield `${each.from} imports ${each.to}, which is not below it.`;
  }
}

function* sizeFaults() {
  for (const folder of new Set(files.map(dirname))) {
    const { length } = files.filter((file) => dirname(file) === folder);
    if (length > MOST_FILES && !TABLES.test(folder)) yield `${folder} holds ${length} files. Split it by subject.`;
  }
}

function* nodeFaults() {
  const reached = new Set(files.filter((file) => WITHOUT_NODE.test(file)));
  for (const file of reached) {
    for (const { to } of imports.filter(({ from, isType }) => from === file && !isType)) {
      if (to.startsWith("node:"))
        yield `${file} imports ${to}, and client/core or the page, which needs that file, must run without Node.`;
      else reached.add(to);
    }
  }
}

/** The bundler cannot see into zod's own `z`, and would take all sixty of its locales into each start. */
function* zodFaults() {
  for (const file of files) {
    if (/^import \{[^}]*\bz\b[^}]*\} from "zod"/m.test(readFileSync(`${root}/${file}`, "utf8")))
      yield `${file} takes in all of zod. Write: import * as z from "zod"`;
  }
}

const faults = new Set([
  ...[...cyclesAmong(({ from, to }) => [from, to])].map((way) => `A cycle of files:${way}`),
  ...[...cyclesAmong(({ from, to }) => [dirname(from), dirname(to)]), ...cyclesAmong(siblingsOf)].map(
    (way) => `A cycle of folders:${way}`,
  ),
  ...floorFaults(),
  ...sizeFaults(),
  ...nodeFaults(),
  ...zodFaults(),
]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.size > 0 ? 1 : 0;
