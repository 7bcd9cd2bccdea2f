import { randomBytes } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  constants,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { MOST_SAVED, type SavedOutputs } from "../../tools/programs/output/model-output.ts";
import type { SessionStore } from "../store/sessions.ts";

const QUOTA_BYTES = 256_000_000;
const MOST_FILES = 500;

export function outputFolder(home: string, sessionId: string): string {
  return join(home, "output", sessionId);
}

/** All sessions share one quota. */
export function savedOutputs(home: string, sessionId: string, sessions: SessionStore): SavedOutputs {
  const folder = outputFolder(home, sessionId);
  return {
    create() {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      makeRoom(home, sessions);
      const path = join(folder, `${randomBytes(4).toString("hex")}.log`);
      writeFileSync(path, "", { flag: "wx", mode: 0o600 });
      return path;
    },
    append,
  };
}

export function removeOutputs(home: string, sessionId: string): void {
  rmSync(outputFolder(home, sessionId), { recursive: true, force: true });
}

/** Never creates, so that a file which gave way to newer ones does not come back as its own second half. */
function append(path: string, text: string): void {
  const fd = openSync(path, constants.O_WRONLY | constants.O_APPEND);
  try {
    appendFileSync(fd, text);
  } finally {
    closeSync(fd);
  }
}

/** Removes the files of deleted sessions, and then the oldest until one more of the largest size fits. */
function makeRoom(home: string, sessions: SessionStore): void {
  const known = new Set(sessions.places().map(({ id }) => id));
  const files: { path: string; size: number; mtimeMs: number }[] = [];
  for (const sessionId of readdirSync(join(home, "output"))) {
    if (!known.has(sessionId)) {
      removeOutputs(home, sessionId);
      continue;
    }
    for (const name of readdirSync(outputFolder(home, sessionId))) {
      const path = join(outputFolder(home, sessionId), name);
      const { size, mtimeMs } = statSync(path);
      files.push({ path, size, mtimeMs });
    }
  }
  let bytes = MOST_SAVED;
  for (const [index, { path, size }] of files.sort((a, b) => b.mtimeMs - a.mtimeMs).entries()) {
    bytes += size;
    if (bytes > QUOTA_BYTES || index + 1 >= MOST_FILES) rmSync(path, { recursive: true, force: true });
  }
}
