import { on } from "node:events";
import { ERRORS, HearthError, messageOf } from "../../../protocol/errors.ts";
import { claudeLog } from "./claude-log.ts";
import { audit, inspect } from "./inspect.ts";
import type { Emit, Piece } from "./job.ts";
import { find, read } from "./read.ts";
import { write } from "./write.ts";

const JOBS = { inspect, audit, find, read, write, claudeLog };
export type Jobs = typeof JOBS;
export type Answer = { piece: Piece } | { output: unknown } | { error: { code: number; message: string } };

/** The process that reads and writes logs for the daemon, a job at a time. It does not outlive it. */
async function main(): Promise<void> {
  process.on("disconnect", () => process.exit());
  const inbox = on(process, "message");
  const answer = (message: Answer): void => void process.send?.(message);
  const emit: Emit = async (piece) => {
    answer({ piece });
    await inbox.next();
  };
  for await (const [{ job, input }] of inbox) {
    try {
      answer({ output: await JOBS[job as keyof Jobs](input, emit) });
    } catch (error) {
      const { code } = error instanceof HearthError ? error : ERRORS.InvalidParams;
      answer({ error: { code, message: messageOf(error) } });
    }
  }
}

void main();
