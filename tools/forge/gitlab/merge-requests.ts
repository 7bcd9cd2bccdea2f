import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, MergeMethod, Pull, PullSummary } from "../api/forge.ts";
import { ForgeError, forgeErrorIn } from "../api/forge-error.ts";
import { allOf, type Client, firstOf, login, logins, read, withId, withIid } from "./client.ts";
import { withoutQuickActions } from "./quick-actions.ts";

const DRAFT_PREFIX = /^(?:(?:\[draft\]|\(draft\)|draft:)\s*)+/i;
const UNDECIDED = ["unchecked", "checking", "preparing", "approvals_syncing", "cannot_be_merged_recheck", ""];
const RULES: Record<string, string> = {
  ci_must_pass: "a pipeline must pass",
  ci_still_running: "a pipeline is still running",
  commits_status: "its branch is gone or has no commits",
  discussions_not_resolved: "all threads must be resolved",
  draft_status: "it is a draft",
  merge_request_blocked: "another merge request must be merged first",
  merge_time: "it may not be merged before a set time",
  not_approved: "it needs approval",
  not_open: "it is not open",
  requested_changes: "a reviewer requested changes",
  status_checks_must_pass: "the external status checks must pass",
};

export const MergeRequest = z.object({
  iid: z.number(),
  title: z.string(),
  description: text,
  web_url: z.string(),
  author: login,
  state: z.string(),
  draft: z.boolean().nullish(),
  source_branch: z.string(),
  target_branch: z.string(),
  source_project_id: z.number().nullish(),
  target_project_id: z.number(),
  sha: text,
  reviewers: logins,
  assignees: logins,
  labels: z.array(z.string()).default([]),
  updated_at: time,
  merge_status: text,
  detailed_merge_status: text,
  has_conflicts: z.boolean().nullish(),
  merge_commit_sha: text,
  squash_commit_sha: text,
});
type MergeRequest = z.output<typeof MergeRequest>;

const Diff = z.object({ diff: text, too_large: z.boolean().nullish(), collapsed: z.boolean().nullish() });

export function summaryOf(request: MergeRequest): PullSummary {
  return {
    number: request.iid,
    title: request.title.replace(DRAFT_PREFIX, ""),
    body: request.description,
    url: request.web_url,
    author: request.author,
    // A request is `locked` for the moment in which it is being merged.
    state: request.state === "merged" ? "merged" : request.state === "closed" ? "closed" : "open",
    isDraft: request.draft ?? DRAFT_PREFIX.test(request.title),
    branch: request.source_branch,
    isFromFork: request.source_project_id !== request.target_project_id,
    base: request.target_branch,
    head: request.sha,
    reviewers: request.reviewers,
    assignees: request.assignees,
    labels: request.labels,
    updatedAt: request.updated_at,
  };
}

/** `detailed_merge_status` names only the first obstacle, so a draft can hide a conflict. Before 15.6 it is absent. */
function mergeabilityOf(request: MergeRequest): Pick<Pull, "mergeable" | "mergeNote"> {
  const status = request.detailed_merge_status || request.merge_status;
  if (UNDECIDED.includes(status)) return { mergeable: "unknown" };
  if (status === "conflict" || (request.has_conflicts && status !== "commits_status")) return { mergeable: "conflict" };
  if (status === "mergeable" || status === "can_be_merged") return { mergeable: "clean" };
  if (status === "need_rebase") return { mergeable: "behind", mergeNote: "it must be rebased" };
  return { mergeable: "blocked", mergeNote: RULES[status] ?? status.replaceAll("_", " ") };
}

/** The project decides between a merge commit and a fast-forward. A request can only choose whether to squash. */
export function mergeMethodsOf(project: { merge_method: string; squash_option: string }): MergeMethod[] {
  const plain = project.merge_method === "ff" ? "rebase" : "merge";
  if (project.squash_option === "always") return ["squash"];
  if (project.squash_option === "never") return [plain];
  return project.squash_option === "default_on" ? ["squash", plain] : [plain, "squash"];
}

function titled(title: string, isDraft: boolean): string {
  return isDraft && !DRAFT_PREFIX.test(title) ? `Draft: ${title}` : title;
}

export function mergeRequests({
  api,
  path,
  project,
}: Client): Pick<Forge, "pull" | "pulls" | "pullsFrom" | "diffStat" | "createPull" | "editPull" | "merge"> {
  const show = (number: number): Promise<MergeRequest> => read(MergeRequest, api.MergeRequests.show(path, number));
  return {
    async pull(number) {
      const request = await show(number);
      // A fast-forward makes no commit of its own.
      const landed = request.merge_commit_sha || request.squash_commit_sha || request.sha;
      return {
        ...summaryOf(request),
        ...mergeabilityOf(request),
        ...(request.state === "merged" && { mergeCommit: landed }),
      };
    },

    pulls: (limit) =>
      firstOf(limit, MergeRequest.transform(summaryOf), (paging) =>
        api.MergeRequests.all({ projectId: path, state: "opened", orderBy: "updated_at", sort: "desc", ...paging }),
      ),

    async pullsFrom(branch, fork) {
      const source = fork ? await read(withId, api.Projects.show(fork)) : undefined;
      const requests = await allOf(MergeRequest, (paging) =>
        api.MergeRequests.all({
          projectId: path,
          sourceBranch: branch,
          orderBy: "created_at",
          sort: "desc",
          ...paging,
        }),
      );
      return requests.filter((one) => one.source_project_id === (source?.id ?? one.target_project_id)).map(summaryOf);
    },

    async diffStat(number) {
      const files = await allOf(Diff, (paging) => api.MergeRequests.allDiffs(path, number, paging));
      const lines = files.flatMap(({ diff }) => /^@@.*/ms.exec(diff)?.[0].split("\n") ?? []);
      const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
      const isPartial = files.some((file) => !file.diff && (file.too_large || file.collapsed));
      return { files: files.length, added: count("+"), removed: count("-"), ...(isPartial && { isPartial }) };
    },

    async createPull({ title, body, branch, fork, base, isDraft }) {
      const description = withoutQuickActions(body);
      const targetProjectId = fork ? (await project()).id : undefined;
      const made = api.MergeRequests.create(fork ?? path, branch, base, titled(title, isDraft), {
        description,
        targetProjectId,
      });
      return (await read(withIid, made)).iid;
    },

    async editPull(number, { title, body, base, isDraft, state }) {
      const description = body && withoutQuickActions(body);
      // The title is what makes a draft, so a change to either must carry the other along.
      const now = title !== undefined || isDraft !== undefined ? summaryOf(await show(number)) : undefined;
      const words = isDraft === false ? title?.replace(DRAFT_PREFIX, "") : title;
      await api.MergeRequests.edit(path, number, {
        title: now && titled(words ?? now.title, isDraft ?? now.isDraft),
        description,
        targetBranch: base,
        stateEvent: state && (state === "open" ? "reopen" : "close"),
      });
    },

    async merge(number, head, method) {
      const allowed = mergeMethodsOf(await project());
      if (!allowed.includes(method))
        throw new ForgeError("refused", `${path} does not allow the method ${method}. Use ${allowed.join(" or ")}.`);
      await api.MergeRequests.merge(path, number, { sha: head, squash: method === "squash" }).catch(
        (error: unknown) => {
          // On this route GitLab answers 401 to a good token whose owner may not merge.
          const cause = forgeErrorIn(error);
          if (cause?.facts.status !== 401) throw error;
          const message = `GitLab does not let you merge !${number}. That needs a token whose owner may merge into its target branch.`;
          throw new ForgeError("forbidden", message, cause.facts);
        },
      );
    },
  };
}
