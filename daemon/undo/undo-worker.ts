import { parentPort, workerData } from "node:worker_threads";
import { describeChanges } from "../../tools/changes/diff.ts";
import type { FileChange } from "../../tools/file-change.ts";
import { mergeLines } from "./merge-lines.ts";

/** A `Buffer` arrives in a thread as a plain array of bytes. */
const asBuffer = (bytes: Uint8Array | null): Buffer | null => bytes && Buffer.from(bytes);

const JOBS = {
  merge: mergeLines,
  diff: (changes: FileChange[]): string =>
    describeChanges(
      changes.map(({ place, before, after }) => ({ place, before: asBuffer(before), after: asBuffer(after) })),
    ).diff,
};
export type Jobs = typeof JOBS;

parentPort?.postMessage(JOBS[workerData.job as keyof Jobs](workerData.input));
