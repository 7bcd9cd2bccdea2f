// The start of the CLI and the daemon. It loads their chunks with V8's compiled code from an earlier run, since
// compiling is most of what a start costs. The build appends the call to `launch`.
const fs = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

/** By then the functions that a start needs have been compiled, and are saved along. */
const SAVE_AFTER_MS = 500;
/** In time V8 drops the compiled code that only the start used. */
const YOUNG_SECONDS = 60;

// biome-ignore lint/correctness/noUnusedVariables: see above
function launch(name, build) {
  const folder = cacheFolder(build);
  const loaded = new Map();
  let packed = {};

  function load(id) {
    if (!loaded.has(id)) loaded.set(id, id.startsWith("./") ? (packed[id]?.() ?? run(id)) : require(id));
    return loaded.get(id);
  }
  function run(id, isStart = false) {
    const chunk = { exports: {} };
    compile(id, folder, isStart)[id](chunk.exports, load, chunk, join(__dirname, id), __dirname);
    return chunk.exports;
  }
  Object.assign(load, require);
  packed = run(`./${name}-start.cjs`, true).packed;
}

/** Returns the chunk in a file, as a function under its id. */
function compile(id, folder, isStart) {
  const file = join(__dirname, id);
  // V8 checks only the length of the source, and would run the old code for a file that was patched in place.
  const cache = join(folder, [id, fs.statSync(file).mtimeMs, process.version, process.arch].join("-"));
  const warmed = isStart ? attempt(() => fs.readFileSync(`${cache}-warmed`)) : undefined;
  const cachedData = warmed ?? attempt(() => fs.readFileSync(cache));
  // The build leaves only ASCII, which needs no decoding.
  const script = new Script(fs.readFileSync(file, "latin1"), { filename: file, cachedData });
  if (isStart && (!warmed || script.cachedDataRejected)) saveOnceWarmed(`${cache}-warmed`, script);
  if (!cachedData || script.cachedDataRejected) later(() => save(cache, script));
  return script.runInThisContext();
}

/** V8 compiles a function at its first call, so what `hearth --version` leaves in the cache is of no help to a turn. */
function saveOnceWarmed(cache, script) {
  attempt(() => fs.unlinkSync(cache));
  process.once("hearth:warmed", () => process.uptime() < YOUNG_SECONDS && later(() => save(cache, script)));
}

/** Beside the code if that can be written, so that it goes when the code does. */
function cacheFolder(build) {
  const isWritable = attempt(() => fs.accessSync(__dirname, fs.constants.W_OK) ?? true);
  if (isWritable) return join(__dirname, "compiled");
  const home = process.env.HEARTH_HOME || join(require("node:os").homedir(), ".hearth");
  return join(require("node:path").resolve(home), "compiled", build);
}

const waiting = [];

function later(work) {
  const flush = () => {
    process.off("exit", flush);
    for (const each of waiting.splice(0)) attempt(each);
  };
  if (waiting.push(work) > 1) return;
  process.on("exit", flush);
  setTimeout(flush, SAVE_AFTER_MS).unref();
}

function save(cache, script) {
  fs.mkdirSync(join(cache, ".."), { recursive: true, mode: 0o700 });
  fs.writeFileSync(`${cache}.${process.pid}`, script.createCachedData());
  fs.renameSync(`${cache}.${process.pid}`, cache);
}

/** Without its cache a start is only slower. */
function attempt(work) {
  try {
    return work();
  } catch {
    return undefined;
  }
}
