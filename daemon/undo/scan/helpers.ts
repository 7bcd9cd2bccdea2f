import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Scan } from "./blocks.ts";

/** Each thread takes megabytes, so there is one only for every so many paths. */
const PATHS_A_HELPER = 4000;
const MOST_HELPERS = 3;
const IDLE_MS = 60_000;

const helpers = new Map<Worker, NodeJS.Timeout>();

/** Has threads take blocks of a scan. Nobody waits for them, so one that is slow or fails costs only its share. */
export function askForHelp(scan: Scan): void {
  const wanted = Math.min(Math.floor(scan.differs.length / PATHS_A_HELPER), MOST_HELPERS, availableParallelism() - 1);
  while (helpers.size < wanted) startHelper();
  for (const [helper, expiry] of [...helpers].slice(0, wanted)) {
    expiry.refresh();
    helper.postMessage(scan);
  }
}

function startHelper(): void {
  const resourceLimits = { maxYoungGenerationSizeMb: 2 };
  const helper = new Worker(join(import.meta.dirname, "scan-worker.cjs"), { resourceLimits });
  const end = (): void => {
    helpers.delete(helper);
    void helper.terminate();
  };
  helper.on("error", end).unref();
  helpers.set(helper, setTimeout(end, IDLE_MS).unref());
}
