// Installs and builds whatever is missing or out of date, so that the npm scripts work on a fresh clone.
// With --package it makes what is published: that needs the type declarations, but no compiled SQLite.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const SOURCE_FOLDERS = ["protocol", "tools", "daemon", "client", "scripts"];

function readJson(...path) {
  const file = join(root, ...path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}

/** Its output goes to stderr, because stdout belongs to the command that follows. */
function node(...args) {
  const { status, error } = spawnSync(process.execPath, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (error) throw error;
  if (status !== 0) process.exit(status ?? 1);
}

/** `npm install --global` hands its flags down to this script, and they must not apply to the checkout. */
function npm(...args) {
  if (!process.env.npm_execpath) throw new Error("Run this through npm, such as `npm test`.");
  delete process.env.npm_config_allow_scripts;
  node(process.env.npm_execpath, ...args, "--prefix", root, "--global=false", "--location=project", "--dry-run=false");
}

function isInstalled() {
  const { dependencies, devDependencies } = readJson("package.json");
  const { packages } = readJson("package-lock.json");
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const installed = readJson("node_modules", name, "package.json");
    return installed && installed.version === packages[`node_modules/${name}`]?.version;
  });
}

/** Asked in another process, since an addon that was built for another Node can crash the one that loads it. */
function sqliteLoads() {
  return spawnSync(process.execPath, ["-e", 'require("better-sqlite3")(":memory:")'], { cwd: root }).status === 0;
}

function isBuilt() {
  const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const within = (folder) => readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name));
  const sources = ["package.json", "package-lock.json", ...SOURCE_FOLDERS, ...SOURCE_FOLDERS.flatMap(within)];
  const outputs = ["hearth.cjs", "daemon.cjs", "sdk.js", "web/index.html", "THIRD-PARTY-LICENSES.txt"];
  const builtAt = Math.min(...outputs.map((name) => modified(`dist/${name}`)));
  return sources.every((path) => modified(path) < builtAt);
}

if (!isInstalled()) {
  console.error("Installing dependencies...");
  npm("install", "--include=dev", "--ignore-scripts", "--no-save", "--no-audit", "--no-fund");
}

if (process.argv.includes("--package")) {
  node("scripts/build.mjs");
  node("node_modules/typescript/bin/tsc", "--project", "tsconfig.types.json");
} else {
  if (!sqliteLoads()) {
    console.error("Setting up SQLite. Where no prebuilt binary can be fetched, it compiles for a few minutes...");
    npm("rebuild", "better-sqlite3", "--ignore-scripts=false");
  }
  if (!isBuilt()) node("scripts/build.mjs");
}
