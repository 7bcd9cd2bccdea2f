// Loaded ahead of the daemon with `--require`. It numbers every durable step (each commit, file write and process
// start), and at the step that the test names it kills the daemon or fails the write.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { isMainThread } = require("node:worker_threads");
const Sqlite = require("better-sqlite3");

const ERRORS = {
  full: { commit: "SQLITE_FULL", file: "ENOSPC" },
  error: { commit: "SQLITE_IOERR_WRITE", file: "EIO" },
};
const { writeFileSync } = fs;
const { CRASH_FAULT, CRASH_REPORT, CRASH_FOLDER } = process.env;

/** `{ kind, at, only }`: `kill` and `error` strike once, and `full` lasts until the next fault is set. With `only`, no other steps count. */
let fault = JSON.parse(CRASH_FAULT ?? "{}");
let count = 0;

function step(medium, label, { tear, needsRoom = true } = {}) {
  if (!fault.kind || (medium === "process" && fault.kind !== "kill")) return;
  if (fault.only && label !== fault.only) return;
  if (++count === fault.at) writeFileSync(CRASH_REPORT, `${medium} ${label}`);
  const strikes = fault.kind === "full" ? count >= fault.at && needsRoom : count === fault.at;
  if (!strikes) return;
  tear?.();
  if (fault.kind === "kill") process.kill(process.pid, "SIGKILL");
  const code = ERRORS[fault.kind][medium];
  throw Object.assign(new Error(`${code}: made to fail by the test`), { code });
}

function before(owner, name, hook) {
  const original = owner[name];
  owner[name] = function (...args) {
    hook.apply(this, args);
    return original.apply(this, args);
  };
}

function watchCommits() {
  const statements = Object.getPrototypeOf(new Sqlite(":memory:").prepare("SELECT 1"));
  let first;
  before(statements, "run", function (...values) {
    const { source, database } = this;
    if (/^(BEGIN|ROLLBACK)/.test(source)) {
      first = undefined;
      return;
    }
    const table = /^(?:INSERT.*? INTO|UPDATE|DELETE FROM) (\w+)/.exec(source)?.[1];
    if (table === "events" && !first?.includes(".")) first = values[2];
    first ??= table;
    if (source === "COMMIT" || !database.inTransaction) step("commit", table ?? first);
  });
}

function watchFiles() {
  const isWatched = (target) => typeof target === "number" || String(target).startsWith(CRASH_FOLDER);
  before(fs, "writeFileSync", (target, bytes, options) => {
    const tear = () => writeFileSync(target, bytes.slice(0, bytes.length / 2), options);
    if (isWatched(target)) step("file", "write", { tear });
  });
  for (const name of ["fsync", "rename", "rm", "mkdir", "rmdir", "truncate"]) {
    before(fs, `${name}Sync`, (target) => {
      if (isWatched(target)) step("file", name, { needsRoom: name === "mkdir" || name === "fsync" });
    });
  }
}

if (isMainThread && CRASH_REPORT) {
  watchCommits();
  watchFiles();
  before(childProcess.ChildProcess.prototype, "spawn", () => step("process", "start"));
  process.on("message", (next) => {
    [fault, count] = [next, 0];
    process.send("set");
  });
}
