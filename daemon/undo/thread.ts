import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { describeChanges } from "../../tools/changes/diff.ts";
import type { FileChange } from "../../tools/file-change.ts";
import { onlyAnswer } from "../../tools/only-answer.ts";
import type { Jobs } from "./undo-worker.ts";

const LONGEST_JOB_MS = 20_000;
/** Less than this is done sooner than a thread starts. */
export const MOST_INLINE_BYTES = 100_000;

/** Runs a job that could hold up other sessions. Gives `undefined` if it takes too long. */
export async function inThread<Job extends keyof Jobs>(
  job: Job,
  input: Parameters<Jobs[Job]>[0],
): Promise<ReturnType<Jobs[Job]> | undefined> {
  const worker = new Worker(join(import.meta.dirname, "undo-worker.cjs"), { workerData: { job, input } });
  const signal = AbortSignal.timeout(LONGEST_JOB_MS);
  try {
    return await onlyAnswer<ReturnType<Jobs[Job]>>(worker, signal);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}

export async function diffOf(changes: FileChange[]): Promise<string> {
  const bytes = changes.reduce((sum, { before, after }) => sum + (before?.length ?? 0) + (after?.length ?? 0), 0);
  if (bytes <= MOST_INLINE_BYTES) return describeChanges(changes).diff;
  return (await inThread("diff", changes)) ?? "\\ These changes are too large to show\n";
}
