import { EventEmitter, once } from "node:events";
import type { Writable } from "node:stream";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { messageOf } from "../../protocol/errors.ts";
import { tail } from "../../protocol/text.ts";
import type { CommandHost } from "../programs/host.ts";
import { ModelOutput, type Reading } from "../programs/output/model-output.ts";
import { withoutEscapes } from "../programs/output/screen.ts";
import { endProcesses, type ProcessIdentity, type ProcessLedger } from "../programs/processes.ts";
import { runCommand } from "../programs/run-command.ts";
import { describeEnding, detailsOfEnding, type Script } from "./bash.ts";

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
  readonly hasTerminal: boolean;
  readonly isSandboxed: boolean;
  private readonly forModel: ModelOutput;
  private readonly keyboard: Promise<Writable>;
  /** The model has heard of the end. */
  isEndTold = false;
  private output = "";
  private unread = 0;
  private readonly stopping = new AbortController();
  private readonly news = new EventEmitter().setMaxListeners(0);

  constructor(
    readonly id: number,
    readonly command: string,
    run: Script,
    host: CommandHost,
  ) {
    this.hasTerminal = run.hasTerminal === true;
    this.isSandboxed = host.sandbox !== undefined;
    this.forModel = new ModelOutput(host.savedOutputs);
    this.keyboard = new Promise((resolve) => this.news.once("input", resolve));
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

  /** What came since the last read, as chosen for the model. */
  read(room: number): Reading {
    this.unread = 0;
    this.isEndTold = this.ending !== undefined;
    return this.forModel.read(room);
  }

  /** For a job with a terminal. */
  type(keys: string): void {
    void this.keyboard.then((input) => input.write(keys));
  }

  /**
   * Waits until `text` is in the unread output, in any case, and says if it is. The job's end, the time or a cancel end
   * the wait, and so does a pause of `quietMs` after some output.
   */
  async waitFor(text: string | undefined, timeoutMs: number, cancel: AbortSignal, quietMs?: number): Promise<boolean> {
    const wanted = text?.toLowerCase();
    const isThere = () =>
      wanted !== undefined && this.unread > 0 && this.output.slice(-this.unread).toLowerCase().includes(wanted);
    const over = new AbortController();
    const timer = setTimeout(() => over.abort(), timeoutMs);
    cancel.addEventListener("abort", () => over.abort(), { signal: over.signal });
    while (!isThere() && !this.ending && !over.signal.aborted && !cancel.aborted) {
      const pause = quietMs && this.unread > 0 ? setTimeout(() => over.abort(), quietMs) : undefined;
      await once(this.news, "news", { signal: over.signal }).catch(() => {});
      clearTimeout(pause);
    }
    clearTimeout(timer);
    over.abort();
    return isThere();
  }

  /** Says whether the job printed the text, before now or later, once it has or has ended. */
  async untilPrinted(text: string): Promise<boolean> {
    while (!this.output.includes(text) && !this.ending) await once(this.news, "news");
    return this.output.includes(text);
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
    const onInput = run.hasTerminal ? (input: Writable) => void this.news.emit("input", input) : undefined;
    const { ending, leftRunning, note } = await runCommand(
      { ...run, capacity: 1, onOutput: (text) => this.add(text), onInput },
      { ...host, processes, signal: this.stopping.signal },
    );
    if (ending.kind === "cancelled") return { outcome: "stopped", ok: true, details: detailsOfEnding(ending) };
    // Leftover processes would otherwise run on where no list shows them.
    if (leftRunning) await endProcesses([...started]);
    const outcome = `${describeEnding(ending, 0)}${leftRunning ? "; what it started with & was ended" : ""}`;
    return { outcome, note, ok: ending.kind === "exited" && ending.code === 0, details: detailsOfEnding(ending) };
  }

  private add(chunk: string): void {
    this.forModel.add(chunk);
    const text = withoutEscapes(chunk);
    if (this.output.length > 2 * KEPT_CHARACTERS) this.output = this.latestOutput;
    this.output += text;
    this.unread += text.length;
    this.news.emit("news");
  }
}
