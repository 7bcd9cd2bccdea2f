import type { ToolOutput } from "../../tool.ts";
import type { Repository } from "../repository/repository.ts";
import { findRef, localDrift, openPullFrom } from "../repository/subjects.ts";
import { jobText, judge, runLines, type Standing, standingOf } from "./checks.ts";
import { inline, quoted, within } from "./text.ts";

const JOB_ROOM = 8000;

export interface CiSubject {
  ref?: string;
  run?: string;
}

/** By default of the branch that is checked out, or else of the default branch. */
export async function lookAtCi(
  repository: Repository,
  { ref, run }: CiSubject,
): Promise<Standing & { holder: Repository; heading: string; commit: string; notes: string[] }> {
  const { forge, local } = repository;
  if (run) {
    const { commit, checks } = await forge.run(run);
    return {
      ...judge(checks),
      holder: repository,
      commit,
      heading: `Run ${inline(run)} at ${commit.slice(0, 8)}`,
      notes: [],
    };
  }
  const isHere = local && (ref === undefined || ref === "HEAD");
  const wanted = isHere
    ? (local.branch ?? (await local.checkout.commit("HEAD")))
    : (ref ?? (await forge.repository()).defaultBranch);
  const summary = /^[\da-f]{40,}$/.test(wanted) ? undefined : await openPullFrom(repository, wanted);
  const pull = summary && (await forge.pull(summary.number));
  const { holder, commit } = pull ? { holder: repository, commit: pull.head } : await findRef(repository, wanted);
  const where = pull ? ` (#${pull.number})` : holder === repository ? "" : ` (in ${holder.name})`;
  const heading = `${inline(wanted)} at ${commit.slice(0, 8)}${where}`;
  return {
    ...(await standingOf(holder.forge, commit, pull)),
    holder,
    commit,
    heading,
    notes: await localDrift(repository, wanted, commit),
  };
}

export async function ci(repository: Repository, subject: CiSubject, budget: number): Promise<ToolOutput> {
  const { heading, text, state, checks, notes, commit } = await lookAtCi(repository, subject);
  const count = (wanted: string): number => checks.filter((check) => check.state === wanted).length;
  return {
    text: within([`${heading}: ${text}`, ...notes, ...runLines(checks)], budget),
    outcome: state === "none" ? "no checks" : state,
    details: { commit, counts: { passed: count("passed"), failed: count("failed"), skipped: count("skipped") } },
  };
}

export async function ciJob(
  { forge }: Repository,
  { id, whole }: { id: string; whole?: boolean },
  budget: number,
): Promise<ToolOutput> {
  const job = await forge.job(id);
  const room = Math.max(200, budget - 1000);
  const text = whole
    ? `${jobText({ ...job, log: "" }, 0)}\n${quoted(`the log of ${job.name}`, job.log, room)}`
    : jobText(job, Math.min(JOB_ROOM, room));
  return { text, outcome: job.state, details: job.url ? { links: [{ url: job.url }] } : {} };
}
