import { EventEmitter, once } from "node:events";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { messageOf } from "../../protocol/errors.ts";
import { tail } from "../../protocol/text.ts";
import type { CommandHost } from "../programs/host.ts";
import { endProcesses, type ProcessIdentity, type ProcessLedger } from "../programs/processes.ts";
import { runCommand } from "../programs/run-command.ts";
import { describeEnding, detailsOfEnding } from "./bash.ts";
import type { Script } from "./shell-state.ts";

const KEPT_CHARACTERS = 100_000;

interface JobEnding {
  outcome: string;
  ok: boolean;
  note?: string;
  details?: ToolDetails;
}

/** A command that runs in the background, and the end of its output. */
export class Job {
  readonly startedAt = Date.now();
  /** Never rejects. */
  readonly done: Promise<void>;
  /** Set once the job has ended. */
  ending: JobEnding | undefined;
  private output = "";
  private unread = 0;
  private readonly stopping = new AbortController();
  private readonly news = new EventEmitter();

  constructor(
    readonly id: number,
    readonly command: string,
    run: Script,
    host: CommandHost,
  ) {
    this.done = this.run(run, host)
      .catch((error: unknown) => ({ outcome: messageOf(error), ok: false }))
      .then((ending) => {
        this.ending = ending;
        this.news.emit("news");
      });
  }

  get status(): string {
    return this.ending?.outcome ?? "running";
  }

  /** For the user, so it leaves the model's place in the output where it is. */
  get latestOutput(): string {
    return tail(this.output, KEPT_CHARACTERS);
  }

  /** What came since the last read, or as much of its end as fits. */
  read(room: number): string {
    const text = this.unread === 0 ? "" : tail(this.output, Math.min(this.unread, room, KEPT_CHARACTERS));
    const omitted = this.unread - text.length;
    this.unread = 0;
    return omitted > 0 ? `[${omitted} earlier characters left out.]\n${text}` : text;
  }

  /**
   * Waits until `text` is in the unread output, and says if it is. The job's end, the time or a cancel end the wait.
   */
  async waitFor(text: string | undefined, timeoutMs: number, cancel: AbortSignal): Promise<boolean> {
    const isThere = () => text !== undefined && this.output.includes(text, this.output.length - this.unread);
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), timeoutMs);
    cancel.addEventListener("abort", () => over.abort(), { signal: over.signal });
    while (!isThere() && !this.ending && !over.signal.aborted && !cancel.aborted) {
      await once(this.news, "news", { signal: over.signal }).catch(() => {});
    }
    clearTimeout(timer);
    over.abort();
    return isThere();
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.done;
  }

  private async run(run: Script, host: CommandHost): Promise<JobEnding> {
    const started = new Set<ProcessIdentity>();
    const processes: ProcessLedger = {
      record(identity) {
        started.add(identity);
        host.processes.record(identity);
      },
      forget: (token) => host.processes.forget(token),
    };
    const { ending, leftRunning, note } = await runCommand(
      { ...run, capacity: 1, onOutput: (text) => this.add(text) },
      { ...host, processes, signal: this.stopping.signal },
    );
    if (ending.kind === "cancelled") return { outcome: "stopped", ok: true, details: detailsOfEnding(ending) };
    // Leftover processes would otherwise run on where no list shows them.
    if (leftRunning) await endProcesses([...started]);
    const outcome = `${describeEnding(ending, 0)}${leftRunning ? "; what it started with & was ended" : ""}`;
    return { outcome, note, ok: ending.kind === "exited" && ending.code === 0, details: detailsOfEnding(ending) };
  }

  private add(text: string): void {
    if (this.output.length > 2 * KEPT_CHARACTERS) this.output = this.latestOutput;
    this.output += text;
    this.unread += text.length;
    this.news.emit("news");
  }
}
