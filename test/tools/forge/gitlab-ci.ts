// The pipelines, jobs and commit statuses of the GitLab mock.
import { found, type Routes } from "./gitlab-server.ts";

export const PROJECT_ID = 7;

export interface MockJob {
  name: string;
  status: string;
  /** `external` is a status that another service posted. */
  kind?: "bridge" | "external";
  allow_failure?: boolean;
  description?: string;
  trace?: string;
  downstream?: MockPipeline;
}

export interface MockPipeline {
  id: number;
  project_id: number;
  sha: string;
  ref: string;
  source: string;
  /** Without it, the jobs decide. */
  status?: string;
  jobs: (MockJob & { id: number })[];
}

/** As GitLab Runner writes it. Each step is a command of the script. */
export function traceOf(steps: { name: string; output: string; fails?: boolean }[]): string {
  const section = (name: string, title: string, content: string): string =>
    `section_start:1700000000:${name}\r\x1b[0K\x1b[0K\x1b[36;1m${title}\x1b[0;m\x1b[0;m\n${content}section_end:1700000009:${name}\r\x1b[0K`;
  const command = (name: string, output: string): string =>
    `\x1b[32;1m$ ${name}\x1b[0;m\n${output.replace(/\n?$/, "\n")}`;
  const failed = steps.findIndex((step) => step.fails);
  const ran = failed < 0 ? steps : steps.slice(0, failed + 1);
  return [
    "\x1b[0KRunning with gitlab-runner 17.5.0\x1b[0;m\n",
    section("get_sources", "Getting source from Git repository", "Fetching changes...\n"),
    section(
      "step_script",
      'Executing "step_script" stage of the job script',
      ran.map((step) => command(step.name, step.output)).join(""),
    ),
    section("after_script", "Running after_script", command("./tidy", "tidied")),
    section("cleanup_file_variables", "Cleaning up project directory and file based variables", ""),
    failed < 0 ? "\x1b[32;1mJob succeeded\x1b[0;m\n" : "\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n",
  ].join("");
}

export class GitLabCi {
  /** The newest first. */
  readonly pipelines: MockPipeline[] = [];
  #lastId = 500;

  constructor(readonly webURL: string) {}

  addPipeline(sha: string, jobs: MockJob[], more: Partial<MockPipeline> = {}): MockPipeline {
    const pipeline = {
      id: ++this.#lastId,
      project_id: PROJECT_ID,
      sha,
      ref: "main",
      source: "push",
      jobs: [],
      ...more,
    };
    for (const job of jobs) this.addJob(pipeline, job);
    this.pipelines.unshift(pipeline);
    return pipeline;
  }

  /** An earlier job of that name becomes a retried one. */
  addJob(pipeline: MockPipeline, job: MockJob): void {
    pipeline.jobs.push({ ...job, id: ++this.#lastId });
  }

  /** A status joins the commit's pipeline if there is one. It keeps its id until it has ended. */
  postStatus(sha: string, ref: string, status: MockJob): void {
    const pipeline = this.#topLevel(PROJECT_ID, sha)[0] ?? this.addPipeline(sha, [], { ref, source: "external" });
    const open = pipeline.jobs.find((job) => job.name === status.name && job.status === "pending");
    if (open) Object.assign(open, status);
    else this.addJob(pipeline, { ...status, kind: "external" });
  }

  show(pipeline: MockPipeline): object {
    const { jobs: _, ...fields } = pipeline;
    const states = latestOf(pipeline).map((job) => (job.allow_failure ? "success" : job.status));
    const status =
      ["running", "pending", "manual", "failed", "canceled"].find((state) => states.includes(state)) ?? "success";
    return { status, ...fields, web_url: `${this.webURL}/-/pipelines/${pipeline.id}` };
  }

  routes(projectIdOf: (name: string) => number): Routes {
    const inProject = (project: string): MockPipeline[] =>
      this.pipelines.filter((one) => one.project_id === projectIdOf(project));
    const pipelineOf = (project: string, id: string): MockPipeline =>
      found(
        inProject(project).find((one) => one.id === Number(id)),
        "Pipeline",
      );
    const jobOf = (project: string, id: string): MockPipeline["jobs"][number] =>
      found(
        inProject(project)
          .flatMap((one) => one.jobs)
          .find((job) => job.id === Number(id) && !job.kind),
        "Job",
      );
    const showJob = ({
      id,
      name,
      status,
      allow_failure = false,
      kind,
      downstream,
    }: MockPipeline["jobs"][number]): object => ({
      ...{ id, name, status, allow_failure, web_url: `${this.webURL}/-/jobs/${id}` },
      ...(status === "failed" && { failure_reason: "script_failure" }),
      ...(kind === "bridge" && { downstream_pipeline: downstream ? this.show(downstream) : null }),
    });
    const listOf = (kind: MockJob["kind"], pipeline: MockPipeline): object[] =>
      latestOf(pipeline)
        .filter((job) => job.kind === kind)
        .reverse()
        .map(showJob);
    return {
      "GET projects/:/pipelines": ({ sha }, project) =>
        this.#topLevel(projectIdOf(project), sha).map((one) => this.show(one)),
      "GET projects/:/pipelines/:": (_, project, id) => this.show(pipelineOf(project, id)),
      "GET projects/:/pipelines/:/jobs": (_, project, id) => listOf(undefined, pipelineOf(project, id)),
      "GET projects/:/pipelines/:/bridges": (_, project, id) => listOf("bridge", pipelineOf(project, id)),
      "POST projects/:/pipelines/:/retry": (_, project, id) => {
        const pipeline = pipelineOf(project, id);
        for (const job of latestOf(pipeline))
          if (!job.kind && ["failed", "canceled"].includes(job.status))
            this.addJob(pipeline, { ...job, status: "pending", trace: "" });
        return this.show(pipeline);
      },
      "GET projects/:/jobs/:": (_, project, id) => showJob(jobOf(project, id)),
      "GET projects/:/jobs/:/trace": (_, project, id) => jobOf(project, id).trace ?? "",
      "GET projects/:/repository/commits/:/statuses": ({ pipeline_id: wanted }, project, sha) =>
        inProject(project)
          .filter((one) => one.sha === sha && (!wanted || one.id === Number(wanted)))
          .flatMap((one) =>
            latestOf(one).map(({ id, name, status, allow_failure = false, description = null }) => {
              return {
                id,
                sha,
                ref: one.ref,
                name,
                status,
                allow_failure,
                description,
                target_url: null,
                pipeline_id: one.id,
              };
            }),
          ),
    };
  }

  #topLevel(project: number, sha?: string): MockPipeline[] {
    return this.pipelines.filter(
      (one) => one.project_id === project && one.source !== "parent_pipeline" && (!sha || one.sha === sha),
    );
  }
}

function latestOf({ jobs }: MockPipeline): MockPipeline["jobs"] {
  return [...new Map(jobs.map((job) => [job.name, job])).values()];
}
