// Runs, jobs and logs of Gitea's Actions. The client library is older than these requests, so they go by their paths.
import * as z from "zod";
import { listOf, text, time } from "../api/fields.ts";
import type { Check, CheckState, Forge } from "../api/forge.ts";
import { ForgeError, forgeErrorIn, nothingIf } from "../api/forge-error.ts";
import { type Client, type Reply, read, readPages } from "./client.ts";

const STATES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  cancelled: "cancelled",
  skipped: "skipped",
  in_progress: "running",
  queued: "queued",
  waiting: "queued",
};
const JOB_PAGE = /\/actions\/runs\/(\d+)\/jobs\/\d+$/;
const TIME_STAMP = /^\d{4}-\d\d-\d\dT[\d:.]+Z ?/;

const Progress = z.object({ name: text, status: z.string(), conclusion: text });
const GiteaJob = Progress.extend({
  id: z.number(),
  run_id: z.number(),
  run_attempt: z.number().default(0),
  head_sha: z.string(),
  html_url: text,
  steps: listOf(Progress.extend({ started_at: time.catch(0), completed_at: time.catch(0) })),
});
const Run = z.object({ id: z.number(), head_sha: z.string(), path: text });
type GiteaJob = z.infer<typeof GiteaJob>;

/**
 * The jobs whose pages are among `urls`, as far as they can be found. A page has the run's number, and the API wants its
 * id. Only an owner may list runs; for others the number is tried as an id.
 */
export async function jobsBehind(client: Client, commit: string, urls: string[]): Promise<Check[]> {
  const numbers = urls.flatMap((url) => JOB_PAGE.exec(url)?.[1] ?? []);
  if (numbers.length === 0) return [];
  const Runs = z.object({ workflow_runs: listOf(Run) }).transform((answer) => answer.workflow_runs);
  const runs = await readPages(Runs, (paging) => get(client, "runs", { head_sha: commit, ...paging })).catch(
    // Forgejo lists runs in another shape, and no jobs.
    nothingIf("forbidden", "notFound", "token", "unsure"),
  );
  const ids = new Set(runs?.items.map(({ id }) => String(id)) ?? numbers);
  const lists = await Promise.all(
    [...ids].map((id) => jobsOf(client, id).catch(nothingIf("forbidden", "notFound", "token"))),
  );
  return lists
    .flatMap((jobs) => jobs ?? [])
    .filter((job) => job.head_sha === commit)
    .map((job) => checkOf(job, ""));
}

export function actionsOn(client: Client): Pick<Forge, "run" | "job" | "rerunFailed"> {
  const missing =
    (what: string) =>
    (error: unknown): never => {
      if (forgeErrorIn(error)?.failure !== "notFound") throw error;
      const hint =
        "The op ci gives the ids, which are not the numbers in a page's address. Forgejo, and Gitea before 1.25, show jobs only in a browser.";
      throw new ForgeError("notFound", `${client.path} has no ${what}. ${hint}`);
    };
  return {
    async run(id) {
      const run = await read(Run, get(client, `runs/${encodeURIComponent(id)}`)).catch(missing(`run ${id}`));
      const [workflow = ""] = run.path.split("@");
      return { commit: run.head_sha, checks: (await jobsOf(client, id)).map((job) => checkOf(job, workflow)) };
    },
    async job(id) {
      const path = `jobs/${encodeURIComponent(id)}`;
      const job = await read(GiteaJob, get(client, path)).catch(missing(`job ${id}`));
      const about = { name: job.name, state: stateOf(job), url: job.html_url };
      const log = await read(z.string(), get(client, `${path}/logs`, {}, "text")).catch(nothingIf("notFound"));
      if (log === undefined) return { ...about, log: "", note: "It has not started, or its log has expired." };
      return { ...about, ...failureIn(job, log) };
    },
    async rerunFailed() {
      throw new ForgeError(
        "unsupported",
        "Gitea's API cannot rerun a job. Use Re-run on the run's page, or push a commit.",
      );
    },
  };
}

function get({ api, at }: Client, path: string, query: object = {}, format: "json" | "text" = "json"): Reply {
  return api.request({ path: `/repos/${at.join("/")}/actions/${path}`, method: "GET", query, format });
}

async function jobsOf(client: Client, run: string): Promise<GiteaJob[]> {
  const Jobs = z.object({ jobs: listOf(GiteaJob), total_count: z.number() }).transform(({ jobs }) => jobs);
  const { items } = await readPages(Jobs, (paging) => get(client, `runs/${encodeURIComponent(run)}/jobs`, paging));
  return items.sort((one, other) => one.id - other.id);
}

function stateOf({ status, conclusion }: z.infer<typeof Progress>): CheckState {
  return STATES[status === "completed" ? conclusion : status] ?? "unknown";
}

function checkOf(job: GiteaJob, workflow: string): Check {
  const run = { id: String(job.run_id), name: workflow };
  const key = `${job.id}#${job.run_attempt}`;
  return { name: job.name, state: stateOf(job), key, jobId: String(job.id), run, url: job.html_url };
}

/** Only the time stamps tie lines to a step, and a step's times are in whole seconds. */
function failureIn({ steps }: GiteaJob, log: string): { step?: string; log: string } {
  const lines = log.split(/\r?\n/);
  const plain = (some: string[]): string =>
    some
      .map((line) => line.replace(TIME_STAMP, ""))
      .join("\n")
      .trimEnd();
  const failed = steps.filter((step) => stateOf(step) === "failed");
  const [step] = failed;
  // Gitea 1.25 lists no steps, and steps that all have the state of their job single out none.
  if (!step || (failed.length > 1 && failed.length === steps.length)) return { log: plain(lines) };
  const during = lines.filter((line) => {
    const at = Date.parse(TIME_STAMP.exec(line)?.[0].trim() ?? "");
    return at >= step.started_at && at < step.completed_at + 1000;
  });
  return { step: step.name, log: plain(during.length > 0 ? during : lines) };
}
