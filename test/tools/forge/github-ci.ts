// The statuses, check runs and workflow runs of the mock GitHub.
import type { Json } from "../../support/script.ts";
import { type GitHubServer, Paged, Reply, type Routes, refuse } from "./github-server.ts";

interface MockStep {
  name: string;
  output: string;
  fails?: boolean;
}

const STARTED = "2026-01-01T00:00:00Z";

/** Its lists hold what the API gives, so that a test can change any field. */
export class MockCi {
  readonly statuses = new Map<string, Json>();
  readonly runs: Json[] = [];
  /** One that is a job has `job` too. */
  readonly checkRuns: Json[] = [];
  #lastId = 30_000_000_000;

  constructor(private readonly server: GitHubServer) {}

  setStatus(commit: string, { name, state, description = null }: Json): void {
    const status = {
      id: ++this.#lastId,
      context: name,
      description,
      state: { passed: "success", failed: "failure" }[state] ?? state,
    };
    this.statuses.set(`${commit} ${name}`, status);
  }

  addCheckRun(commit: string, fields: Json): Json {
    const id = ++this.#lastId;
    this.checkRuns.push({ id, head_sha: commit, status: "completed", check_suite: { id }, ...fields });
    return this.checkRuns.at(-1);
  }

  /** All steps run within one second, as quick ones do, so times alone cannot tell their lines apart. */
  addRun(commit: string, jobs: { name: string; steps: MockStep[] }[], fields: Json = {}): Json {
    const id = ++this.#lastId;
    const conclusionOf = (steps: MockStep[]): string => (steps.some(({ fails }) => fails) ? "failure" : "success");
    const conclusion = conclusionOf(jobs.flatMap(({ steps }) => steps));
    const run = { id, name: "CI", head_sha: commit, event: "pull_request", workflow_id: 1, check_suite_id: id + 1e9 };
    this.runs.unshift({ ...run, run_attempt: 1, status: "completed", conclusion, ...fields });
    for (const { name, steps } of jobs) {
      const times = { status: "completed", started_at: STARTED, completed_at: STARTED };
      const listed = steps.map((step, at) => ({
        name: step.name,
        number: at + 1,
        conclusion: conclusionOf([step]),
        ...times,
      }));
      const job = { run_id: id, steps: listed };
      const made = this.addCheckRun(commit, {
        name,
        conclusion: conclusionOf(steps),
        check_suite: { id: run.check_suite_id },
        job,
      });
      const lines = steps.flatMap((step) => [
        ...[`##[group]Run ${step.name}`, `\x1b[36;1m${step.name}\x1b[0m`, "##[endgroup]", ...step.output.split("\n")],
        ...(step.fails ? ["##[error]Process completed with exit code 1."] : []),
      ]);
      const all = ["Current runner version: '2.330.0'", ...lines, "Post job cleanup.", "Cleaning up orphan processes"];
      this.server.logs.set(
        `/${made.id}`,
        `\uFEFF${all.map((line) => `2026-01-01T00:00:00.1234567Z ${line}\r\n`).join("")}`,
      );
    }
    return this.runs[0];
  }

  routes(): Routes {
    const counted = (key: string, items: Json[], more?: Json): Paged =>
      new Paged(items, (page) => ({ total_count: items.length, [key]: page, ...more }));
    const byId = (list: Json[], id: number): Json => list.find((each) => each.id === id) ?? refuse(404);
    const jobs = (): Json[] => this.checkRuns.filter(({ job }) => job);
    const asCheckRun = ({ job, annotations, ...fields }: Json): Json => fields;
    const asJob = ({ job, annotations, check_suite, output, ...fields }: Json): Json => ({ ...fields, ...job });
    return {
      "GET ~/commits/{ref}/check-runs": ({ ref }) =>
        counted("check_runs", this.checkRuns.filter((each) => each.head_sha === ref).map(asCheckRun)),
      "GET ~/commits/{ref}/status": ({ ref }) => {
        const statuses = [...this.statuses].filter(([key]) => key.startsWith(ref)).map(([, status]) => status);
        return counted("statuses", statuses, { sha: ref });
      },
      "GET ~/check-runs/{check_run_id}": ({ check_run_id: id }) => asCheckRun(byId(this.checkRuns, id)),
      "GET ~/check-runs/{check_run_id}/annotations": ({ check_run_id: id }) =>
        new Paged(byId(this.checkRuns, id).annotations ?? []),
      "GET ~/actions/runs": ({ head_sha }) =>
        counted(
          "workflow_runs",
          this.runs.filter((run) => run.head_sha === head_sha),
        ),
      "GET ~/actions/runs/{run_id}": ({ run_id }) => byId(this.runs, run_id),
      "GET ~/actions/runs/{run_id}/jobs": ({ run_id }) =>
        counted(
          "jobs",
          jobs()
            .map(asJob)
            .filter((job) => job.run_id === run_id),
        ),
      "GET ~/actions/jobs/{job_id}": ({ job_id }) => asJob(byId(jobs(), job_id)),
      "GET ~/actions/jobs/{job_id}/logs": ({ job_id }) => {
        if (!this.server.logs.has(`/${job_id}`)) refuse(410, "Gone");
        throw new Reply(302, undefined, { location: `${this.server.storageURL}/${job_id}` });
      },
      "POST ~/actions/runs/{run_id}/rerun-failed-jobs": ({ run_id }) => {
        const run = byId(this.runs, run_id);
        if (run.status !== "completed") refuse(403, "This workflow is already running");
        const queued = { status: "queued", conclusion: null };
        Object.assign(run, queued, { run_attempt: run.run_attempt + 1 });
        for (const each of jobs().filter(({ job, conclusion }) => job.run_id === run_id && conclusion === "failure"))
          Object.assign(each, queued, { id: ++this.#lastId, job: { run_id, steps: [] } });
        return {};
      },
    };
  }
}
