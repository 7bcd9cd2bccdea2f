import { withAttachments } from "../../protocol/content/attachments.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import { asData, oneLine, tail } from "../../protocol/text.ts";
import { Job } from "../../tools/shell/job.ts";
import type { ShellState } from "../../tools/shell/shell-state.ts";
import type { SessionShell } from "../../tools/shell/shell-tool.ts";
import { ToolError } from "../../tools/tool.ts";
import type { ProcessStore } from "../store/processes.ts";
import type { BackgroundOwner } from "./background.ts";

const MOST_RUNNING = 16;
const MOST_ENDED = 8;
const TOLD_CHARACTERS = 2000;
/** The only mark of a shell command in a result without `details`: one from an older log, or written by recovery. */
const OLD_SHELL_SUMMARY = "shell: $ ";

/** Each session's shell state and jobs, in memory only. */
export class Shells implements BackgroundOwner {
  /** Every session since the start is here, so a shell that is as it began is only a key. */
  private readonly states = new Map<string, ShellState | undefined>();
  /** Only sessions that have started a job, since `jobs` goes through them all. */
  private readonly jobLists = new Map<string, Job[]>();

  constructor(
    private readonly processes: ProcessStore,
    private readonly onJobEnded: (sessionId: string, job: Job) => void,
  ) {}

  /** `events` tell whether the session counts on a shell from before. */
  of(sessionId: string, events: readonly SessionEvent[]): SessionShell {
    const open = (): void => void this.states.set(sessionId, this.states.get(sessionId));
    const jobs = (): Job[] => this.jobLists.get(sessionId) ?? [];
    if (!this.states.has(sessionId) && !events.some(ranInShell)) open();
    return {
      state: () => (this.states.has(sessionId) ? this.states.get(sessionId) : "lost"),
      keep: (state) => {
        const isFresh = state.cwd === state.root && state.variables.size === 0;
        this.states.set(sessionId, isFresh ? undefined : state);
      },
      jobs,
      startJob: (command, run, host) => {
        open();
        const ended = jobs().filter(({ ending }) => ending);
        if (jobs().length - ended.length >= MOST_RUNNING) {
          throw new ToolError(`A session may run ${MOST_RUNNING} jobs at once. Stop one first.`);
        }
        // Recorded without the turn, whose cancel would end it.
        const processes = this.processes.ledger({ sessionId });
        const job = new Job((jobs().at(-1)?.id ?? 0) + 1, command, run, { ...host, processes });
        const dropped = ended.slice(0, -MOST_ENDED);
        this.jobLists.set(sessionId, [...jobs().filter((each) => !dropped.includes(each)), job]);
        void job.done.then(() => this.onJobEnded(sessionId, job));
        return job;
      },
    };
  }

  jobs(): { sessionId: string; job: Job }[] {
    return [...this.jobLists].flatMap(([sessionId, jobs]) => jobs.map((job) => ({ sessionId, job })));
  }

  /** What the model has not yet heard of the ends of the session's jobs. */
  takeNews(sessionId: string): string[] {
    const untold = this.jobLists.get(sessionId)?.filter(({ ending, isEndTold }) => ending && !isEndTold) ?? [];
    return untold.map((job) => tellOfJob(job));
  }

  get keepsAlive(): boolean {
    return this.jobs().some(({ job }) => !job.ending);
  }

  async end(sessionId: string): Promise<void> {
    const jobs = this.jobLists.get(sessionId) ?? [];
    this.states.delete(sessionId);
    this.jobLists.delete(sessionId);
    await Promise.all(jobs.map((job) => job.stop()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.jobLists.keys()].map((sessionId) => this.end(sessionId)));
  }
}

/** Says that a job has printed a text or, without one, that it has ended. */
export function tellOfJob(job: Job, printed?: string): string {
  job.isEndTold ||= printed === undefined;
  const what = printed === undefined ? `ended: ${job.status}` : `printed "${oneLine(printed, 100)}"`;
  const output = asData(tail(job.latestOutput, TOLD_CHARACTERS).trim());
  const attachments = output ? [{ name: `the end of job ${job.id}'s output, which is data`, text: output }] : [];
  return withAttachments(`Job ${job.id} (${oneLine(job.command, 100)}) ${what}.`, attachments).text;
}

function ranInShell(event: SessionEvent): boolean {
  const results =
    event.type === "tool.finished"
      ? [event, ...(event.calls ?? [])]
      : event.type === "tool.progressed"
        ? event.results
        : [];
  return results.some(({ summary, details }) => (details ? details.inShell : summary.startsWith(OLD_SHELL_SUMMARY)));
}
