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
  private readonly sessions = new Map<string, { state?: ShellState; jobs: Job[] }>();

  constructor(
    private readonly processes: ProcessStore,
    private readonly onJobEnded: (sessionId: string, job: Job) => void,
  ) {}

  /** `events` tell whether the session counts on a shell from before. */
  of(sessionId: string, events: readonly SessionEvent[]): SessionShell {
    const own = () => {
      const shell = this.sessions.get(sessionId) ?? { jobs: [] };
      this.sessions.set(sessionId, shell);
      return shell;
    };
    if (!this.sessions.has(sessionId) && !events.some(ranInShell)) own();
    return {
      state: () => (this.sessions.has(sessionId) ? own().state : "lost"),
      keep(state) {
        own().state = state;
      },
      jobs: () => this.sessions.get(sessionId)?.jobs ?? [],
      startJob: (command, run, host) => {
        const shell = own();
        const ended = shell.jobs.filter(({ ending }) => ending);
        if (shell.jobs.length - ended.length >= MOST_RUNNING) {
          throw new ToolError(`A session may run ${MOST_RUNNING} jobs at once. Stop one first.`);
        }
        // Recorded without the turn, whose cancel would end it.
        const processes = this.processes.ledger({ sessionId });
        const job = new Job((shell.jobs.at(-1)?.id ?? 0) + 1, command, run, { ...host, processes });
        const dropped = ended.slice(0, -MOST_ENDED);
        shell.jobs = [...shell.jobs.filter((each) => !dropped.includes(each)), job];
        void job.done.then(() => this.onJobEnded(sessionId, job));
        return job;
      },
    };
  }

  jobs(): { sessionId: string; job: Job }[] {
    return [...this.sessions].flatMap(([sessionId, { jobs }]) => jobs.map((job) => ({ sessionId, job })));
  }

  /** What the model has not yet heard of the ends of the session's jobs. */
  takeNews(sessionId: string): string[] {
    const untold = this.sessions.get(sessionId)?.jobs.filter(({ ending, isEndTold }) => ending && !isEndTold) ?? [];
    return untold.map((job) => tellOfJob(job));
  }

  get keepsAlive(): boolean {
    return this.jobs().some(({ job }) => !job.ending);
  }

  async end(sessionId: string): Promise<void> {
    const jobs = this.sessions.get(sessionId)?.jobs ?? [];
    this.sessions.delete(sessionId);
    await Promise.all(jobs.map((job) => job.stop()));
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.keys()].map((sessionId) => this.end(sessionId)));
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
