import { plural } from "../../../protocol/text.ts";
import type { ToolOutput } from "../../tool.ts";
import type { Pull, Remark, Thread } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import type { Repository } from "../repository/repository.ts";
import { localDrift, pullOf } from "../repository/subjects.ts";
import { checkLine, type Standing, standingOf, worstFirst } from "./checks.ts";
import { inline, placeOf, quoted, remarkText, within } from "./text.ts";

const MOST_CHECKS = 10;
const LATEST_COMMENTS = 5;
const MERGEABLE: Record<Pull["mergeable"], string> = {
  clean: "no conflict",
  conflict: "it conflicts with its base",
  behind: "no conflict, but it is behind its base",
  blocked: "the forge blocks it",
  unknown: "not known yet",
};

/** Each reviewer's word as it stands. A later comment changes nobody's verdict. */
export function verdictsOf(remarks: Remark[]): Remark[] {
  const reviews = remarks.filter(({ verdict }) => verdict === "approved" || verdict === "changesRequested");
  return [...new Map(reviews.map((review) => [review.author, review])).values()];
}

export function isStale({ commit }: Remark, { head }: Pull): boolean {
  return commit !== undefined && commit !== head;
}

export function reviewsText(verdicts: Remark[], pull: Pull): string {
  const given = verdicts.map((review) => {
    const word = review.verdict === "approved" ? "approved" : "requested changes";
    return `${inline(review.author)} ${word}${isStale(review, pull) ? " (of an earlier commit)" : ""}`;
  });
  const awaited = pull.reviewers.filter((login) => !verdicts.some(({ author }) => author === login));
  return [...given, ...awaited.map((login) => `${inline(login)} is asked`)].join("; ") || "none";
}

export function pullLine({ number, title, state, isDraft, author }: Pull): string {
  return `#${number} ${inline(title, 200)} (${isDraft && state === "open" ? "draft" : state}, by ${inline(author)})`;
}

export async function pr(repository: Repository, { number }: { number?: number }, budget: number): Promise<ToolOutput> {
  const { forge } = repository;
  const pull = await pullOf(repository, number);
  const [standing, remarks, stat, threads] = await Promise.all([
    standingOf(forge, pull.head, pull),
    forge.remarks({ kind: "pull", number: pull.number }),
    forge.diffStat(pull.number).catch(asUnknown),
    forge.threads(pull.number).catch(asUnknown),
  ]);
  const verdicts = verdictsOf(remarks);
  const open = threads instanceof ForgeError ? [] : threads.filter(({ isResolved }) => !isResolved);
  const inThreads = new Set(
    threads instanceof ForgeError ? [] : threads.flatMap((thread) => thread.remarks.map(({ id }) => id)),
  );
  const comments = remarks.filter(({ id, body }) => body.trim() && !inThreads.has(id));
  const notPassed = worstFirst(standing.checks).filter(({ state }) => state !== "passed" && state !== "skipped");
  const sections = [
    pullLine(pull),
    pull.url,
    `${inline(pull.branch)}${pull.isFromFork ? " (in a fork)" : ""} at ${pull.head.slice(0, 8)}, into ${inline(pull.base)}`,
    ...(pull.state === "open" ? await localDrift(repository, pull.branch, pull.head) : []),
    stat instanceof ForgeError
      ? `Diff: unknown. ${stat.message}`
      : `Diff: ${plural(stat.files, "file")}, +${stat.added} -${stat.removed}${stat.isPartial ? ", without the lines of files too large to show" : ""}`,
    pull.state === "open" &&
      `Mergeable: ${MERGEABLE[pull.mergeable]}${pull.mergeNote ? ` (${inline(pull.mergeNote)})` : ""}`,
    pull.state === "merged" && pull.mergeCommit && `Merged as ${pull.mergeCommit.slice(0, 8)}`,
    `Checks: ${standing.text}`,
    ...notPassed.slice(0, MOST_CHECKS).map((check) => `  ${checkLine(check)}`),
    notPassed.length > MOST_CHECKS && `  and ${notPassed.length - MOST_CHECKS} more, which ci lists`,
    `Reviews: ${reviewsText(verdicts, pull)}`,
    pull.state === "open" && `Next: ${nextStep(pull, standing, verdicts, open)}.`,
    threads instanceof ForgeError
      ? `Threads: unknown. ${threads.message}`
      : `Unresolved threads: ${open.length} of ${threads.length}`,
    ...open.map((thread) =>
      [
        `Thread ${thread.id}${thread.path ? `, ${placeOf(thread)}` : ""}:`,
        ...thread.remarks.map((each) => remarkText({ ...each, path: undefined }, 1500)),
      ].join("\n"),
    ),
    pull.body.trim() && quoted(`the description, by ${pull.author}`, pull.body, 2000),
    comments.length > LATEST_COMMENTS && `The latest ${LATEST_COMMENTS} of ${comments.length} comments:`,
    ...comments.slice(-LATEST_COMMENTS).map((each) => remarkText(each, 1500)),
  ];
  return {
    text: within(
      sections.flatMap((section) => section || []),
      budget,
    ),
    outcome: `#${pull.number} ${pull.state}, ${standing.state === "none" ? "no checks" : standing.state}`,
    details: { links: [{ url: pull.url, title: pull.title }], commit: pull.head, branch: pull.branch },
  };
}

/** The rest of the report is worth having without this part. */
function asUnknown(error: unknown): ForgeError {
  if (error instanceof ForgeError) return error;
  throw error;
}

function nextStep(pull: Pull, { state, checks }: Standing, verdicts: Remark[], threads: Thread[]): string {
  const failed = checks.find((check) => check.state === "failed" && check.jobId);
  if (pull.mergeable === "conflict")
    return `merge ${inline(pull.base)} into the branch, resolve the conflicts and push`;
  if (state === "red") return failed ? `see why with ci-job:${failed.jobId}` : "mend what failed, and push";
  if (threads.length > 0 || verdicts.some(({ verdict }) => verdict === "changesRequested")) return "answer the review";
  if (pull.isDraft) return "mark it as ready, with pr-edit";
  if (state === "none") return "only the user can have it merged without checks";
  if (state !== "green") return "wait for the checks, with a watch";
  return pull.mergeable === "clean" ? `pr-merge:${pull.number}, if the user wants it merged` : "see Mergeable above";
}
