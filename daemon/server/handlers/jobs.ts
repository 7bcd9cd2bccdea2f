import { HearthError } from "../../../protocol/errors.ts";
import type { Job } from "../../../tools/shell/job.ts";
import type { Daemon, Handlers } from "../requests/handler.ts";
import { visibleAmong } from "../requests/rights.ts";

export const jobHandlers = {
  "job/list"({ sessionId }, connection, { store, shells }) {
    const only = sessionId && store.sessions.get(sessionId).id;
    const jobs = visibleAmong(connection, store, shells.jobs()).filter((each) => !only || each.sessionId === only);
    return {
      jobs: jobs.map(({ sessionId, job: { id, command, status, startedAt } }) => ({
        sessionId,
        job: id,
        command,
        status,
        startedAt,
      })),
    };
  },

  "job/output": (params, _connection, daemon) => ({ output: findJob(params, daemon).latestOutput }),

  async "job/stop"(params, _connection, daemon) {
    const job = findJob(params, daemon);
    await job.stop();
    return { status: job.status };
  },
} satisfies Partial<Handlers>;

function findJob({ sessionId, job }: { sessionId: string; job: number }, { store, shells }: Daemon): Job {
  const { id } = store.sessions.get(sessionId);
  const found = shells.jobs().find((each) => each.sessionId === id && each.job.id === job);
  if (!found) throw new HearthError("NotFound", `That session has no job ${job}. \`hearth jobs\` lists them.`);
  return found.job;
}
