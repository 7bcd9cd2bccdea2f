// Bundles the programs and the library into dist/.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { page } from "./build-page.mjs";
import { NOTICES, noticesFor } from "./licences.mjs";

const require = createRequire(import.meta.url);
const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/** vscode-jsonrpc loads node:crypto for things that Hearth never asks of it, which costs each start a tenth of its time. */
const cryptoOnFirstUse = {
  name: "crypto-on-first-use",
  setup(builder) {
    builder.onResolve({ filter: /^crypto$/ }, ({ path, importer }) =>
      importer.includes("vscode-jsonrpc") ? { path, namespace: "on-first-use" } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: "on-first-use" }, () => ({
      contents: 'module.exports = new Proxy({}, { get: (_, name) => require("node:crypto")[name] });',
    }));
  },
};

/** Node takes longer to find and compile better-sqlite3's dozen files than to load its addon, so only that stays outside. */
const sqliteInside = {
  name: "sqlite-inside",
  setup(builder) {
    builder.onResolve({ filter: /^better-sqlite3$/ }, ({ path }) => ({ path: require.resolve(path) }));
    builder.onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: "addon" }));
    builder.onLoad({ filter: /./, namespace: "addon" }, () => ({
      contents: 'module.exports = () => require("better-sqlite3/build/Release/better_sqlite3.node");',
    }));
  },
};

const common = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  metafile: true,
  plugins: [cryptoOnFirstUse],
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // Bedrock's SDK imports the last only when it is given no credentials, and Hearth always gives it some.
  external: ["better-sqlite3", "@vscode/ripgrep", "@aws-sdk/credential-providers"],
  // Its ESM build declares a `require` of its own, which breaks the conversion to CommonJS below.
  alias: { "web-tree-sitter": require.resolve("web-tree-sitter") },
  define: { HEARTH_VERSION: JSON.stringify(manifest.version), HEARTH_BUILD: String(Date.now()) },
};

const sources = [];

async function bundle(options) {
  const result = await build({ ...common, ...options });
  sources.push(
    ...Object.keys(result.metafile.inputs).filter((file) => !/^(\(disabled\)|on-first-use|addon:)/.test(file)),
  );
  return result;
}

/** By file name: each chunk's ESM, what it exports, and the chunks that it `needs` before it can run. */
async function chunksOf(name, entry, options = {}) {
  const { outputFiles, metafile } = await bundle({
    entryPoints: { [name]: entry },
    splitting: true,
    chunkNames: `${name}-[name]-[hash]`,
    outExtension: { ".js": ".cjs" },
    write: false,
    ...options,
  });
  const chunks = new Map();
  for (const { path, text } of outputFiles) {
    const { entryPoint, imports, exports } = metafile.outputs[`dist/${basename(path)}`];
    const needs = imports.filter(({ kind, external }) => kind === "import-statement" && !external);
    chunks.set(basename(path), { text, entryPoint, exports, needs: needs.map(({ path }) => basename(path)) });
  }
  return chunks;
}

/** CommonJS starts sooner than ESM, but esbuild splits only ESM: so split first, then convert each chunk. */
async function commonJs(text) {
  const usesUrl = text.includes("import.meta.url");
  const { code } = await transform(text, {
    format: "cjs",
    target: "node20",
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 200,
    legalComments: "eof",
    // A raw template cannot hold an escape, so for `inAscii` it is turned into strings.
    supported: { "dynamic-import": false, "template-literal": !text.includes(".raw`") },
    define: { "import.meta.dirname": "__dirname", "import.meta.url": "__fileUrl" },
    banner: usesUrl ? '"use strict";const __fileUrl = require("node:url").pathToFileURL(__filename).href;' : "",
  });
  return code;
}

async function program(name, entry, options) {
  for (const [file, { text }] of await chunksOf(name, entry, options))
    writeFileSync(join(dist, file), await commonJs(text));
}

/**
 * A program whose start people wait for goes behind the launcher. Each chunk costs time to load and to call into, so
 * those of its entry and of the modules in `usual` are joined into one.
 */
async function launched(name, entry, { usual = [], prelude = [], ...options }) {
  const chunks = await chunksOf(name, entry, options);
  const filesOf = (source) => [...chunks.keys()].filter((file) => chunks.get(file).entryPoint === source);
  const packed = new Set([...usual, entry].flatMap(filesOf));
  for (const file of packed) for (const needed of chunks.get(file).needs) packed.add(needed);
  const write = async (file, text) => {
    const code = inAscii(await commonJs(text));
    const wrapped = `function (exports, require, module, __filename, __dirname) {${code}}`;
    writeFileSync(join(dist, file), `({"./${file}": ${wrapped}})`);
  };
  await write(`${name}-start.cjs`, await startPack(chunks, [...packed]));
  for (const [file, { text }] of chunks) if (!packed.has(file)) await write(file, text);

  const launcher = [...prelude, "launcher.cjs"].map((file) => readFileSync(join(root, "scripts", file), "utf8"));
  const call = `launch("${name}", "${common.define.HEARTH_BUILD}");`;
  writeFileSync(join(dist, `${name}.cjs`), ["#!/usr/bin/env node", ...launcher, call, ""].join("\n"), { mode: 0o755 });
}

/** One module that runs the chunks in `files`. It exports `packed`, which gives each one's exports to later chunks. */
async function startPack(chunks, files) {
  const lines = files.map((file, index) => {
    const { exports } = chunks.get(file);
    const getters = exports.map((name) => `get ${name}() { return ${name}$${index}; }`);
    return {
      taken: `import { ${exports.map((name) => `${name} as ${name}$${index}`)} } from "./${file}";`,
      given: `"./${file}": () => ({ __esModule: true, ${getters} })`,
    };
  });
  const fromChunks = {
    name: "from-chunks",
    setup(builder) {
      builder.onResolve({ filter: /./ }, ({ path, kind }) =>
        kind === "import-statement" && path.startsWith("./")
          ? { path: `${basename(path)}.mjs`, namespace: "chunk" }
          : { path, external: true },
      );
      builder.onLoad({ filter: /./, namespace: "chunk" }, ({ path }) => ({
        contents: chunks.get(basename(path, ".mjs")).text,
      }));
    },
  };
  const contents = `${lines.map(({ taken }) => taken).join("")}export const packed = {${lines.map(({ given }) => given)}};`;
  const options = { bundle: true, format: "esm", platform: "node", write: false, plugins: [fromChunks] };
  return (await build({ stdin: { contents }, ...options })).outputFiles[0].text;
}

/**
 * One character beyond Latin-1 makes V8 hold a whole file in two bytes each. esbuild leaves some in regular expressions
 * and comments, where an escape means the same.
 */
function inAscii(code) {
  return code.replace(/\\.|[^\0-~]/gs, (match) => {
    const unit = match.charCodeAt(match.length - 1);
    return unit < 128 ? match : `\\u${unit.toString(16).padStart(4, "0")}`;
  });
}

function library() {
  const requireShim =
    'import { createRequire as __createRequire } from "node:module";\nconst require = __createRequire(import.meta.url);';
  return bundle({ entryPoints: { sdk: "client/sdk/index.ts" }, banner: { js: requireShim } });
}

/** Node finds loader hooks only among an ES module's exports. */
function loaderHooks() {
  const entryPoints = { "agent-hooks": "daemon/agent/agents/module-hooks.ts" };
  return bundle({ entryPoints, outExtension: { ".js": ".mjs" }, minify: true });
}

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
copyFileSync(require.resolve("web-tree-sitter/web-tree-sitter.wasm"), join(dist, "web-tree-sitter.wasm"));
writeFileSync(join(dist, "ignore-all.txt"), "*\n");
await Promise.all([
  launched("hearth", "client/cli/main.ts", { usual: ["client/cli/commands/run.ts", "client/cli/commands/batch.ts"] }),
  launched("daemon", "daemon/main.ts", {
    usual: ["daemon/providers/anthropic/provider.ts"],
    prelude: ["small-heap.cjs"],
    plugins: [cryptoOnFirstUse, sqliteInside],
  }),
  program("doctor", "daemon/doctor/main.ts"),
  program("parser-worker", "tools/syntax/parser-worker.ts"),
  program("regex-worker", "tools/edit/regex-worker.ts"),
  program("log-worker", "daemon/interchange/jobs/main.ts"),
  program("checkpoint-worker", "daemon/store/sqlite/checkpoint-worker.ts"),
  program("scan-worker", "daemon/undo/scan/scan-worker.ts"),
  program("undo-worker", "daemon/undo/undo-worker.ts"),
  program("markdown-worker", "tools/web/markdown-worker.ts"),
  program("pdf-worker", "tools/files/pdf-worker.ts"),
  program("credentials", "daemon/providers/anthropic/credentials-worker.ts"),
  program("agent-worker", "daemon/agent/agents/module-worker.ts"),
  // Split, these libraries would lose the named exports of the CommonJS modules that they import on demand.
  ...["aws", "google", "entra"].map((name) =>
    program(`${name}-chain`, `daemon/providers/clouds/chains/${name}.ts`, { splitting: false }),
  ),
  page(root, bundle),
  library(),
  loaderHooks(),
]);
writeFileSync(join(dist, NOTICES), noticesFor(root, sources));
