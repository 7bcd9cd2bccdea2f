import * as z from "zod";
import { text } from "../api/fields.ts";
import type { Check, CheckState, Forge } from "../api/forge.ts";
import { ForgeError, nothingIf } from "../api/forge-error.ts";
import { allOf, type Client, firstOf, read } from "./client.ts";
import { readTrace } from "./trace.ts";

/** Below this many triggers, a pipeline counts as one check. */
const DEEPEST = 3;
const STATES = new Map<string, CheckState>([
  ["success", "passed"],
  ["failed", "failed"],
  ["canceled", "cancelled"],
  ["canceling", "cancelled"],
  ["running", "running"],
  ["created", "queued"],
  ["pending", "queued"],
  ["preparing", "queued"],
  ["scheduled", "queued"],
  ["waiting_for_resource", "queued"],
  ["waiting_for_callback", "queued"],
  ["manual", "awaitingApproval"],
  ["skipped", "skipped"],
]);

const Pipeline = z.object({
  id: z.number(),
  project_id: z.number(),
  sha: z.string(),
  ref: text,
  source: text,
  status: text,
  web_url: text,
});
type Pipeline = z.output<typeof Pipeline>;

/** A job, a trigger job (a bridge), or a status from another service. */
const Status = z.object({
  id: z.number(),
  name: z.string(),
  status: text,
  allow_failure: z.boolean().nullish(),
  web_url: text,
  target_url: text,
  description: text,
  failure_reason: text,
  erased_at: text,
  pipeline_id: z.number().nullish(),
  downstream_pipeline: Pipeline.nullish(),
});
type Status = z.output<typeof Status>;
const Commit = z.object({ parent_ids: z.array(z.string()) });

function stateOf({ status }: { status: string }): CheckState {
  return STATES.get(status) ?? "unknown";
}

function excused(check: Check): Check {
  if (check.state === "awaitingApproval") return { ...check, state: "skipped", description: "manual, and optional" };
  const hasEndedBadly = check.state === "failed" || check.state === "cancelled";
  return hasEndedBadly ? { ...check, state: "skipped", description: `${check.state}, which is allowed` } : check;
}

function checkOf(status: Status, more: Partial<Check> = {}): Check {
  const reason = status.failure_reason === "script_failure" ? "" : status.failure_reason.replaceAll("_", " ");
  const check = {
    name: status.name,
    state: stateOf(status),
    key: String(status.id),
    description: status.description || reason || undefined,
    url: status.web_url || status.target_url || undefined,
    ...more,
  };
  return status.allow_failure ? excused(check) : check;
}

function wholeOf(pipeline: Pipeline): Check {
  const description = `GitLab reports the pipeline as ${pipeline.status || "nothing"}`;
  return {
    name: "pipeline",
    state: stateOf(pipeline),
    key: `pipeline-${pipeline.id}`,
    description,
    url: pipeline.web_url,
  };
}

function firstOfEach<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

/** The id of a job or a pipeline in another project, such as a fork, is `ID@PROJECT`, with that project's number. */
export function pipelines({
  api,
  path,
  project,
}: Client): Pick<Forge, "checks" | "hasCi" | "run" | "job" | "rerunFailed"> {
  const locate = (id: string): [string, number] => {
    const [, number, owner = path] = /^(\d+)(?:@(\d+))?$/.exec(id) ?? [];
    if (!number)
      throw new ForgeError("notFound", `"${id}" is not the id of a GitLab job or pipeline, which is a number.`);
    return [owner, Number(number)];
  };

  async function checksOf(pipeline: Pipeline, home: number, depth = 0): Promise<Check[]> {
    const { id, project_id: owner, sha } = pipeline;
    const idOf = (number: number): string => (owner === home ? String(number) : `${number}@${owner}`);
    const run = { id: idOf(id), name: pipeline.ref ? `pipeline for ${pipeline.ref}` : "pipeline" };
    // The statuses include the jobs, and are read first so that a job which starts in between is not taken for one.
    // They need a token. Without one, the state of the whole pipeline stands in for them.
    const statuses = await allOf(Status, (paging) =>
      api.Commits.allStatuses(owner, sha, { ...{ pipelineId: id }, ...paging }),
    ).catch(nothingIf("token"));
    const [jobs, bridges] = await Promise.all([
      allOf(Status, (paging) => api.Jobs.all(owner, { pipelineId: id, ...paging })),
      allOf(Status, (paging) => api.Jobs.allPipelineBridges(owner, id, { ...paging })),
    ]);
    const own = new Set([...jobs, ...bridges].map((job) => job.name));
    const posted = statuses?.filter((status) => !own.has(status.name) && (status.pipeline_id ?? id) === id) ?? [];
    const checks = [
      ...jobs.sort((a, b) => a.id - b.id).map((job) => checkOf(job, { jobId: idOf(job.id), run })),
      ...posted.map((status) => checkOf(status, { key: `${status.id}-${status.status}` })),
    ];
    for (const bridge of bridges) checks.push(checkOf(bridge, { run }), ...(await triggeredBy(bridge, home, depth)));
    // A pipeline can fail with no job, as on bad YAML, and can wait for jobs that do not exist yet.
    const isFine = ({ state }: Check): boolean => state === "passed" || state === "skipped";
    const whole = { ...wholeOf(pipeline), run };
    return checks.every(isFine) && !isFine(whole) ? [...checks, whole] : checks;
  }

  /** By default a trigger job passes as soon as its pipeline exists, so its own state says little. */
  async function triggeredBy(bridge: Status, home: number, depth: number): Promise<Check[]> {
    const child = bridge.downstream_pipeline;
    if (!child) return [];
    const seen =
      depth < DEEPEST && (await checksOf(child, home, depth + 1).catch(nothingIf("notFound", "forbidden", "token")));
    const checks = (seen || [wholeOf(child)]).map((check) => ({ ...check, name: `${bridge.name} / ${check.name}` }));
    return bridge.allow_failure ? checks.map(excused) : checks;
  }

  /** Those in a fork, and the latest that ran on a merge of this commit into the target, which has a sha of its own. */
  async function pipelinesOfRequest(number: number, commit: string): Promise<Pipeline[]> {
    const { items } = await firstOf(100, Pipeline, (paging) => api.MergeRequests.allPipelines(path, number, paging));
    const direct = items.filter(({ sha }) => sha === commit);
    const [merged] = items
      .filter(({ ref }) => ref === `refs/merge-requests/${number}/merge`)
      .sort((a, b) => b.id - a.id);
    if (!merged) return direct;
    const { parent_ids: parents } = await read(Commit, api.Commits.show(merged.project_id, merged.sha));
    return parents.at(-1) === commit ? [...direct, merged] : direct;
  }

  const run: Forge["run"] = async (id) => {
    const [pipeline, home] = await Promise.all([read(Pipeline, api.Pipelines.show(...locate(id))), project()]);
    return { commit: pipeline.sha, checks: await checksOf(pipeline, home.id) };
  };

  return {
    run,

    async checks(commit, pull) {
      const home = await project();
      const found = await Promise.all([
        home.builds_access_level === "disabled"
          ? []
          : allOf(Pipeline, (paging) => api.Pipelines.all(path, { sha: commit, ...paging })),
        pull === undefined ? [] : pipelinesOfRequest(pull, commit),
      ]);
      const newestFirst = found.flat().sort((a, b) => b.id - a.id);
      const latest = firstOfEach(newestFirst, (one) => `${one.project_id} ${one.ref} ${one.source}`);
      // A pipeline of another source, such as a schedule, may have other jobs. It replaces only those that it ran again.
      const ranAgain = new Set<string>();
      const checks: Check[] = [];
      for (const pipeline of latest) {
        const keyOf = ({ name }: Check): string => `${pipeline.project_id} ${pipeline.ref} ${name}`;
        const fresh = (await checksOf(pipeline, home.id)).filter((check) => !ranAgain.has(keyOf(check)));
        for (const check of fresh) if (check.state !== "skipped") ranAgain.add(keyOf(check));
        checks.push(...fresh);
      }
      return checks;
    },

    async hasCi(commit) {
      const { builds_access_level: access, auto_devops_enabled: isAutomatic, ci_config_path: file } = await project();
      if (access === "disabled") return false;
      // The configuration may lie in another project, or at a URL.
      if (isAutomatic || /@|:\/\//.test(file)) return true;
      return Boolean(
        await api.RepositoryFiles.show(path, file || ".gitlab-ci.yml", commit).catch(nothingIf("notFound")),
      );
    },

    async job(id) {
      const job = await read(Status, api.Jobs.show(...locate(id)));
      const trace = await read(z.string(), api.Jobs.showLog(...locate(id))).catch(nothingIf("notFound"));
      const { name, state, url, description } = checkOf(job);
      const missing = job.erased_at ? "Its log was erased." : "GitLab has no log for it.";
      const notes = [
        description && `GitLab says: ${description}.`,
        !trace && missing,
        state === "running" && "It is still running.",
      ];
      return {
        name,
        state,
        url,
        ...readTrace(trace ?? "", job.status === "failed"),
        note: notes.filter(Boolean).join(" ") || undefined,
      };
    },

    /** Retrying a pipeline leaves its children alone, so each that has a failed job is retried. Other projects are not. */
    async rerunFailed(runId) {
      const [owner] = locate(runId);
      const failed = (await run(runId)).checks.filter(
        ({ jobId, state }) => jobId && (state === "failed" || state === "cancelled"),
      );
      const ids = new Set(failed.map((check) => check.run?.id ?? runId).filter((id) => locate(id)[0] === owner));
      for (const id of ids.size > 0 ? ids : [runId]) await api.Pipelines.retry(...locate(id));
    },
  };
}
