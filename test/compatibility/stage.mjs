// A stored database names its project by path, in text that signatures and fingerprints cover. So the project cannot
// move: every run uses one folder, and takes turns at it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";

export const STAGE = "/tmp/hearth-compatibility";
export const PROJECT = join(STAGE, "project");

/** Waits for the folder and fills the project. Resolves to the function that removes it and lets the next run in. */
export async function takeStage(files) {
  // The system releases this lock even if the run is killed.
  const lock = new Database(`${STAGE}.lock`, { timeout: 0 });
  while (!tryLock(lock)) await sleep(100);
  rmSync(STAGE, { recursive: true, force: true });
  mkdirSync(STAGE, { mode: 0o700 });
  mkdirSync(PROJECT);
  for (const [name, text] of Object.entries(files)) writeFileSync(join(PROJECT, name), text);
  return () => {
    rmSync(STAGE, { recursive: true, force: true });
    lock.close();
  };
}

function tryLock(lock) {
  try {
    lock.exec("BEGIN EXCLUSIVE");
    return true;
  } catch (error) {
    if (error.code === "SQLITE_BUSY") return false;
    throw error;
  }
}
