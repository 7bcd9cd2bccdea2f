// A commit's checks come from three lists: check runs, the workflow runs that most belong to, and commit statuses.
import * as z from "zod";
import { text } from "../api/fields.ts";
import type { Check, CheckState, Forge } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
import { type Client, optionalText } from "./client.ts";
import { progress, stateOf } from "./progress.ts";

const checkRun = progress.extend({
  check_suite: z.object({ id: z.number() }).nullish(),
  completed_at: text,
  output: z.object({ title: optionalText }).nullish(),
});
const workflowRun = progress.extend({
  head_sha: z.string(),
  head_branch: text,
  event: text,
  workflow_id: z.number(),
  check_suite_id: z.number().optional(),
  run_attempt: z.number().default(1),
});
const status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: optionalText,
  target_url: optionalText,
});
const folder = z.union([z.array(z.object({ name: z.string() })), z.object({}).transform(() => [])]);

type CheckRun = z.infer<typeof checkRun>;
type WorkflowRun = z.infer<typeof workflowRun>;

const STATUSES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  pending: "running",
};
const OTHER_CI = /^(\.circleci|\.buildkite|Jenkinsfile|\.?(travis|drone|cirrus|appveyor|azure-pipelines)\.ya?ml)$/;

export function checksOn(client: Client): Pick<Forge, "checks" | "hasCi" | "run" | "rerunFailed"> {
  return {
    // What runs for a pull request is filed under its head, so its number adds nothing.
    async checks(commit) {
      const [checkRuns, statuses, runs = []] = await Promise.all([
        client.list("GET commits/{commit}/check-runs", { commit, filter: "latest" }, checkRun, "check_runs"),
        client.list("GET commits/{commit}/status", { commit }, status, "statuses"),
        // An Enterprise Server may have no Actions.
        client
          .list("GET actions/runs", { head_sha: commit }, workflowRun, "workflow_runs")
          .catch(nothingIf("notFound")),
      ]);
      const jobsOf = (run: WorkflowRun): CheckRun[] =>
        checkRuns.filter((each) => each.check_suite && each.check_suite.id === run.check_suite_id);
      const inRuns = new Set(runs.flatMap(jobsOf));
      const ofRuns = runs.flatMap((run) => {
        const later = runs.filter((other) => repeats(other, run));
        const checks = checksOfRun(run, jobsOf(run));
        if (later.length === 0) return checks;
        // A later run that skipped a job says nothing of how that job would end.
        return checks.filter(({ name, state, jobId }) => {
          const again = later.flatMap(jobsOf).filter((job) => job.name === name);
          return jobId && (again.length > 0 ? !again.some(didRun) : state !== "cancelled");
        });
      });
      return [...ofRuns, ...checkRuns.filter((each) => !inRuns.has(each)).map(checkOf), ...statuses.map(checkOfStatus)];
    },

    async hasCi(ref) {
      const has = async (route: string, pattern: RegExp): Promise<boolean> => {
        const entries = await client.call(route, { ref }, folder).catch(nothingIf("notFound"));
        return entries?.some(({ name }) => pattern.test(name)) ?? false;
      };
      return (await has("GET contents/.github/workflows", /\.ya?ml$/)) || has("GET contents/", OTHER_CI);
    },

    async run(id) {
      const [run, jobs] = await Promise.all([
        client.call("GET actions/runs/{id}", { id }, workflowRun),
        client.list("GET actions/runs/{id}/jobs", { id, filter: "latest" }, checkRun, "jobs"),
      ]);
      return { commit: run.head_sha, checks: checksOfRun(run, jobs) };
    },

    async rerunFailed(id) {
      await client.call("POST actions/runs/{id}/rerun-failed-jobs", { id }, z.unknown());
    },
  };
}

/** `filter=latest` works within one run, and an event such as an edit starts a second run on the same commit. */
function repeats(later: WorkflowRun, run: WorkflowRun): boolean {
  const isSame = (["workflow_id", "event", "head_branch"] as const).every((field) => later[field] === run[field]);
  return isSame && later.id > run.id && didRun(later);
}

function didRun(item: CheckRun | WorkflowRun): boolean {
  return stateOf(item) !== "skipped";
}

/**
 * A run stands as a check of its own where its jobs do not show its state: it awaits approval, its file is broken, or
 * it is between two jobs, since a job that needs another is not listed before that one ends.
 */
function checksOfRun(run: WorkflowRun, jobs: CheckRun[]): Check[] {
  const state = stateOf(run);
  const parent = { id: String(run.id), name: run.name || `run ${run.id}` };
  const checks = jobs.map(checkOf).map((check): Check => {
    const mayFail = state === "passed" && check.state === "failed";
    return { ...check, run: parent, ...(mayFail && { state: "skipped", description: "failed, which is allowed" }) };
  });
  const showing: Partial<Record<CheckState, CheckState[]>> = {
    running: ["running", "queued", "awaitingApproval"],
    queued: ["running", "queued", "awaitingApproval"],
    failed: ["failed", "cancelled"],
    cancelled: ["failed", "cancelled"],
  };
  const isSettled = state === "passed" || state === "skipped";
  if (checks.some((check) => isSettled || (showing[state] ?? [state]).includes(check.state))) return checks;
  const own: Check = {
    name: parent.name,
    state,
    key: `run-${run.id}-${run.run_attempt}`,
    run: parent,
    url: run.html_url,
  };
  if (state === "failed" && jobs.length === 0) own.description = "no job started, so its workflow file may be invalid";
  return [...checks, own];
}

/** An app may use one check run for a second attempt, so the key has the time too. */
function checkOf(run: CheckRun): Check {
  return {
    name: run.name,
    state: stateOf(run),
    key: `check-${run.id}-${run.completed_at}`,
    jobId: String(run.id),
    description: run.output?.title,
    url: run.html_url,
  };
}

function checkOfStatus({ id, context, state, description, target_url: url }: z.infer<typeof status>): Check {
  return { name: context, state: STATUSES[state] ?? "unknown", key: `status-${id}`, description, url };
}
