// Reads everything that a checkout offers to scripts, models and programs. The same code reads a release and today's tree.
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const SOURCE = ["protocol", "tools", "daemon", "client"];
const TABLES = ["COMMANDS", "EXIT", "slashCommands", "protocolSchema", "Settings"];
const TOOLBOX = ["isToolName", "possibleTools", "specsOf", "toolboxFor"];
const OPS = /^const BUILT_IN: readonly Op\[\]/m;

/** Files move between releases, so each table is found by its declaration. */
function tablesOf(root) {
  const files = filesIn(root, SOURCE, ".ts").map((path) => ({ path, text: readFileSync(path, "utf8") }));
  const from = (pattern) => `from ${JSON.stringify(files.find(({ text }) => pattern.test(text)).path)};`;
  return [
    ...[...TABLES, ...TOOLBOX].map(
      (name) => `export { ${name} } ${from(new RegExp(`^export (const|function) ${name}\\b`, "m"))}`,
    ),
    `export { BUILT_IN as OPS } ${from(OPS)}`,
    'export * as library from "./client/sdk/index.ts";',
    'export { toJSONSchema } from "zod";',
  ].join("\n");
}

/** The table of ops is private to its file. */
const exposeOps = {
  name: "expose-ops",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\/daemon\/.*\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(OPS, "export $&"),
      loader: "ts",
    })),
};

/** Imports a module, given as text, whose paths are relative to a checkout. Nothing is written into the checkout. */
export async function importFrom(root, contents) {
  const folder = mkdtempSync(join(tmpdir(), "hearth-surface-"));
  try {
    symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
    mkdirSync(join(folder, "dist"));
    const outfile = join(folder, "dist", "module.mjs");
    await build({
      stdin: { contents, resolveDir: root },
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
      plugins: [exposeOps],
      define: { HEARTH_ROOT: JSON.stringify(root), HEARTH_VERSION: '"0.0.0"', HEARTH_BUILD: "0" },
    });
    const module = await import(pathToFileURL(outfile).href);
    return { module, close: () => rmSync(folder, { recursive: true }) };
  } catch (error) {
    rmSync(folder, { recursive: true });
    throw error;
  }
}

export async function surfaceOf(root) {
  const { module: tables, close } = await importFrom(root, tablesOf(root));
  try {
    const protocol = tables.protocolSchema();
    const calls = (table) => mapValues(table, ({ params, result }) => ({ params, result }));
    const { envelope, delta, clients, logProgress } = protocol;
    const surface = {
      commands: await commandsOf(tables),
      exitCodes: tables.EXIT,
      slashCommands: tables.slashCommands().map(({ name }) => name),
      methods: calls(protocol.methods),
      callbacks: calls(protocol.callbacks),
      events: protocol.events,
      notifications: { envelope, delta, clients, logProgress },
      errorCodes: mapValues(protocol.errors, ({ code }) => code),
      settings: tables.toJSONSchema(tables.Settings, { io: "input" }),
      variables: variablesOf(root),
      tools: toolsOf(root, tables),
      ops: Object.fromEntries(tables.OPS.map((op) => [op.name, { op: op.op, args: op.args, input: op.inputSchema() }])),
      library: libraryOf(root, tables),
      $defs: protocol.$defs,
    };
    const isProse = (key, value) => ["description", "$schema"].includes(key) && typeof value === "string";
    return JSON.parse(JSON.stringify(surface, (key, value) => (isProse(key, value) ? undefined : value)));
  } finally {
    close();
  }
}

async function commandsOf({ COMMANDS }) {
  const commands = {};
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const { flags, completes: [verbs] = [] } = (await load()).command;
    commands[name] = {
      verbs: Array.isArray(verbs) ? verbs : [],
      flags: mapValues(flags, ({ short, value, repeats }) => ({ short, takesValue: value !== undefined, repeats })),
    };
  }
  return commands;
}

/** There is no table of variables, so these are the ones that the manual names and the source reads. */
function variablesOf(root) {
  const source = textIn(root, SOURCE, ".ts");
  const read = new Set([...captures(source, /\benv\.([A-Z]\w+)/g), ...captures(source, /\b([A-Z]+_[A-Z_]+)["=:]/g)]);
  return captures(textIn(root, ["docs"], ".md"), /\b([A-Z][A-Z_]+)\b/g).filter((name) => read.has(name));
}

/** The source supplies the names of aliases, and of tools that an agent has only if it lists them. */
function toolsOf(root, { isToolName, possibleTools, specsOf, toolboxFor }) {
  const agent = { toolNames: captures(textIn(root, ["daemon/agent"], ".ts"), /\b([a-z_]+)\b/g).filter(isToolName) };
  const listed = specsOf(toolboxFor({ agent }), agent);
  const usual = [...possibleTools({}).values()].map((tool) => ({ name: tool.name, inputSchema: tool.inputSchema() }));
  return Object.fromEntries([...listed, ...usual].map(({ name, inputSchema }) => [name, inputSchema]));
}

function libraryOf(root, { library }) {
  const index = readFileSync(join(root, "client/sdk/index.ts"), "utf8");
  const names = captures(index, /\{([^}]*)\}/g).flatMap((list) => captures(list, /(\w+)\s*(?:,|$)/g));
  const declarations = textIn(root, ["client"], ".ts").matchAll(
    /^export (?:interface|class) (\w+)[^\n]*\{$(.*?)^\}/gms,
  );
  // `Hearth` inherits most of its methods from `Client`.
  const members = [...declarations]
    .filter(([, name]) => names.includes(name) || name === "Client")
    .map(([, name, body]) => [name, captures(body, /^ {2}(?:async \*?|get |readonly )?(\w+)\??[:(<]/gm)]);
  return { names, values: Object.keys(library), members: Object.fromEntries(members) };
}

function filesIn(root, folders, ending) {
  return folders
    .flatMap((folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(root, folder, name)))
    .filter((path) => path.endsWith(ending));
}

function textIn(root, folders, ending) {
  return filesIn(root, folders, ending)
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
}

function captures(text, pattern) {
  return [...new Set([...text.matchAll(pattern)].map((match) => match[1]))].sort();
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
