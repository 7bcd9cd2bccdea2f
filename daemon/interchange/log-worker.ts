import { type ChildProcess, fork } from "node:child_process";
import { EventEmitter, on } from "node:events";
import { join } from "node:path";
import { HearthError } from "../../protocol/errors.ts";
import type { Piece } from "./jobs/job.ts";
import type { Answer, Jobs } from "./jobs/main.ts";

/** A reader makes garbage fast, and V8 would let it pile up. */
const SMALL_HEAP = ["--max-semi-space-size=4", "--heap-growing-percent=30"];

/** A process for the work on logs, so that none of its time or memory is the daemon's. It starts with its first job. */
export class LogWorker {
  private child: ChildProcess | undefined;
  private ended: Promise<void> = Promise.resolve();
  private readonly answers = new EventEmitter<{ answer: [Answer] }>();

  constructor(private readonly signal: AbortSignal) {}

  async run<Job extends keyof Jobs>(
    job: Job,
    input: Parameters<Jobs[Job]>[0],
    take: (piece: Piece) => unknown = () => {},
  ): Promise<Awaited<ReturnType<Jobs[Job]>>> {
    const inbox = on(this.answers, "answer", { signal: this.signal }) as AsyncIterableIterator<[Answer]>;
    const child = this.child ?? this.start();
    child.send({ job, input });
    for await (const [answer] of inbox) {
      if ("output" in answer) return answer.output as Awaited<ReturnType<Jobs[Job]>>;
      if ("error" in answer) throw HearthError.fromCode(answer.error.code, answer.error.message);
      try {
        await take(answer.piece);
      } catch (error) {
        await this.stop();
        throw error;
      }
      child.send({});
    }
    throw new Error("The answers ended early.");
  }

  stop(): Promise<void> {
    this.child?.kill("SIGKILL");
    return this.ended;
  }

  private start(): ChildProcess {
    const child = fork(join(import.meta.dirname, "log-worker.cjs"), {
      execArgv: SMALL_HEAP,
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    child.on("message", (answer: Answer) => this.answers.emit("answer", answer));
    // Whether it could not be started or could not be written to, `close` follows.
    child.on("error", () => {});
    this.ended = new Promise((resolve) => {
      child.on("close", (code, signal) => {
        this.child = undefined;
        const cause = `The process that reads logs ended early (${signal ?? code}). Is the machine short of memory?`;
        const error = new HearthError("Internal", cause);
        this.answers.emit("answer", { error });
        resolve();
      });
    });
    this.child = child;
    return child;
  }
}
