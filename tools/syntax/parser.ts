import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import type { JobInput, JobName, JobOutput, JobReply } from "./parser-worker.ts";

const IDLE_MS = 60_000;
/** V8's optimising compiler would spend a second and tens of megabytes on each grammar. */
const SMALL_MEMORY = "--liftoff-only";

let thread: ParserThread | undefined;

/** Runs a tree-sitter job on the one parser thread, so that parsing never holds up a session. */
export function parse<Name extends JobName>(name: Name, input: JobInput<Name>): Promise<JobOutput<Name>> {
  if (!thread) setFlagsFromString(SMALL_MEMORY);
  if (!thread || thread.hasEnded) thread = new ParserThread();
  return thread.run(name, input) as Promise<JobOutput<Name>>;
}

class ParserThread {
  private readonly worker = new Worker(join(import.meta.dirname, "parser-worker.cjs"));
  private readonly waiting = new Map<number, { resolve(output: unknown): void; reject(error: Error): void }>();
  /** Ending the thread is the only way to get WebAssembly memory back, or to stop a job that is stuck. */
  private readonly silence = setTimeout(() => this.end(new Error("The parser did not answer.")), IDLE_MS).unref();
  private nextId = 0;
  hasEnded = false;

  constructor() {
    this.worker.on("message", (reply: JobReply) => this.settle(reply));
    this.worker.on("error", (error) => this.end(error));
    this.worker.on("exit", () => this.end(new Error("The parser stopped.")));
  }

  run(name: JobName, input: unknown): Promise<unknown> {
    const id = this.nextId++;
    if (this.waiting.size === 0) this.silence.refresh();
    this.worker.ref();
    this.worker.postMessage({ id, name, input });
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  }

  private settle(reply: JobReply): void {
    const job = this.waiting.get(reply.id);
    this.waiting.delete(reply.id);
    if ("error" in reply) job?.reject(new Error(reply.error));
    else job?.resolve(reply.output);
    this.silence.refresh();
    if (this.waiting.size === 0) this.worker.unref();
  }

  private end(reason: Error): void {
    this.hasEnded = true;
    clearTimeout(this.silence);
    for (const job of this.waiting.values()) job.reject(reason);
    this.waiting.clear();
    void this.worker.terminate();
  }
}
