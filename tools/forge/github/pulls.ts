import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, Pull, PullSummary } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import { firstOf } from "./board.ts";
import { type Client, labelNames, login, logins, optionalText } from "./client.ts";

/** `repo` is null once a fork is deleted. */
const end = z.object({ ref: z.string(), sha: z.string(), repo: z.object({ full_name: z.string() }).nullish() });
const listed = z.object({
  number: z.number(),
  title: z.string(),
  body: text,
  html_url: z.string(),
  user: login,
  state: z.enum(["open", "closed"]),
  merged_at: optionalText,
  draft: z.boolean().default(false),
  head: end,
  base: end,
  requested_reviewers: logins,
  requested_teams: z.array(z.object({ slug: z.string() })).nullish(),
  assignees: logins,
  labels: labelNames,
  updated_at: time,
});
const full = listed.extend({
  node_id: z.string(),
  mergeable: z.boolean().nullish(),
  mergeable_state: text,
  merge_commit_sha: optionalText,
  changed_files: z.number(),
  additions: z.number(),
  deletions: z.number(),
});

const COUNT = `query($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { pullRequests(states: OPEN) { totalCount } }
}`;
const count = z
  .object({ repository: z.object({ pullRequests: z.object({ totalCount: z.number() }) }) })
  .transform((data) => data.repository.pullRequests.totalCount);
const TO_DRAFT = "mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }";
const TO_READY =
  "mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }";

export function pullsOn(
  client: Client,
): Pick<Forge, "pull" | "pulls" | "pullsFrom" | "diffStat" | "createPull" | "editPull" | "merge"> {
  const { owner, name } = client;
  const read = (number: number): Promise<z.infer<typeof full>> => client.call("GET pulls/{number}", { number }, full);
  const headOf = (branch: string, fork?: string): string => `${fork?.split("/")[0] ?? owner}:${branch}`;
  const summary = listed.transform(summaryOf);
  return {
    async pull(number) {
      const got = await read(number);
      // Until the merge, `merge_commit_sha` names a trial merge.
      return { ...summaryOf(got), ...mergeabilityOf(got), mergeCommit: got.merged_at && got.merge_commit_sha };
    },

    pulls(limit) {
      const pages = client.pages("GET pulls", { state: "open", sort: "updated", direction: "desc" }, summary);
      return firstOf(pages, limit, () => client.graph(COUNT, { owner, name }, count));
    },

    async pullsFrom(branch, fork) {
      const query = { state: "all", head: headOf(branch, fork), sort: "created", direction: "desc" };
      return (await client.list("GET pulls", query, summary)).filter((pull) => pull.branch === branch);
    },

    async diffStat(number) {
      const got = await read(number);
      return { files: got.changed_files, added: got.additions, removed: got.deletions };
    },

    async createPull({ title, body, branch, fork, base, isDraft }) {
      const [forkOwner, forkName] = fork?.split("/") ?? [];
      const sibling = forkOwner === owner && forkName !== name ? { head_repo: fork } : {};
      const data = { title, body, base, head: headOf(branch, fork), draft: isDraft, ...sibling };
      return (await client.call("POST pulls", { data }, z.object({ number: z.number() }))).number;
    },

    async editPull(number, { isDraft, ...data }) {
      if (Object.values(data).some((value) => value !== undefined))
        await client.call("PATCH pulls/{number}", { number, data }, z.unknown());
      if (isDraft === undefined) return;
      const { draft, node_id: id } = await read(number);
      if (draft !== isDraft) await client.graph(isDraft ? TO_DRAFT : TO_READY, { id }, z.unknown());
    },

    async merge(number, head, method) {
      const fields = { number, data: { sha: head, merge_method: method } };
      const got = await client.call(
        "PUT pulls/{number}/merge",
        fields,
        z.object({ merged: z.boolean(), message: text }),
      );
      if (!got.merged) throw new ForgeError("refused", `GitHub did not merge #${number}: ${got.message}`);
    },
  };
}

function summaryOf(pull: z.infer<typeof listed>): PullSummary {
  const organization = pull.base.repo?.full_name.split("/")[0];
  return {
    number: pull.number,
    title: pull.title,
    body: pull.body,
    url: pull.html_url,
    author: pull.user,
    state: pull.merged_at ? "merged" : pull.state,
    isDraft: pull.draft,
    branch: pull.head.ref,
    isFromFork: pull.head.repo?.full_name !== pull.base.repo?.full_name,
    base: pull.base.ref,
    head: pull.head.sha,
    reviewers: [
      ...pull.requested_reviewers,
      ...(pull.requested_teams ?? []).map(({ slug }) => `${organization}/${slug}`),
    ],
    assignees: pull.assignees,
    labels: pull.labels,
    updatedAt: pull.updated_at,
  };
}

function mergeabilityOf(pull: z.infer<typeof full>): Pick<Pull, "mergeable" | "mergeNote"> {
  const state = pull.mergeable_state;
  if (pull.mergeable === false || state === "dirty") return { mergeable: "conflict" };
  if (!pull.mergeable) return { mergeable: "unknown" };
  if (state === "behind") return { mergeable: "behind" };
  if (state === "blocked")
    return { mergeable: "blocked", mergeNote: "a rule of the base branch, such as a required review or check" };
  // `unstable` is about checks and `draft` about being one, which are both told apart.
  return { mergeable: ["clean", "unstable", "has_hooks", "draft"].includes(state) ? "clean" : "unknown" };
}
