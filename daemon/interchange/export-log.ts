import { constants, copyFile, link, mkdir, realpath, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, systemCode } from "../../protocol/errors.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { stampOf } from "../../tools/stamp.ts";
import type { Config } from "../config/config.ts";
import type { Store } from "../store/store.ts";
import { fileExists } from "./jobs/job.ts";
import type { Draft } from "./jobs/write.ts";
import type { LogWorker } from "./log-worker.ts";

/** The file gets its name only once it is whole and has been read back. It is remembered, so as not to be imported. */
export async function exportLog(
  { store, config }: { store: Store; config: Config },
  worker: LogWorker,
  params: ValidParams<"log/export">,
  env: Env,
): Promise<Result<"log/export">> {
  const sessionId = params.sessionId && store.sessions.get(params.sessionId).id;
  if (sessionId && params.to !== "markdown" && !store.logs.hasMessages(sessionId))
    throw new HearthError("InvalidParams", "The session has no messages, so there is nothing to export.");
  let unfinished: string | undefined;
  try {
    const order = { ...params, sessionId, env, home: config.home };
    const { draft, beside, ...result } = await worker.run("write", order, (piece) => {
      if ("draft" in piece) unfinished = piece.draft;
    });
    const reading = params.to === "markdown" ? undefined : await worker.run("read", { path: draft });
    await publishAll([...beside, { draft, path: result.path }]);
    await rm(draft, { force: true });
    if (reading) {
      const known = { ...reading.fingerprint, stamp: stampOf(await stat(result.path)), sessionId: sessionId ?? null };
      store.logs.remember(await realpath(result.path), known);
    }
    return result;
  } finally {
    await worker.stop();
    if (unfinished) await rm(unfinished, { recursive: true, force: true });
  }
}

/** All or none. The lead's log comes last, so that whoever finds it finds its sub-agents too. */
async function publishAll(files: Draft[]): Promise<void> {
  const made: string[] = [];
  try {
    for (const { draft, path } of files) {
      const folder = await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      if (folder) made.push(folder);
      await publish(draft, path);
      made.push(path);
    }
  } catch (error) {
    for (const path of made.reverse()) await rm(path, { recursive: true, force: true });
    throw error;
  }
}

/** Unlike a rename, a link never replaces a file. Some file systems have none, and get a copy. */
async function publish(draft: string, path: string): Promise<void> {
  try {
    await link(draft, path).catch(() => copyFile(draft, path, constants.COPYFILE_EXCL));
  } catch (error) {
    throw systemCode(error) === "EEXIST" ? fileExists(path) : error;
  }
}
