import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { listOf, text, time } from "../api/fields.ts";
import type { Forge, Pull, PullSummary } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import { type Client, isSame, labelNames, login, read, readPages } from "./client.ts";
import { reviewsOf } from "./remarks.ts";

/** A draft is a pull request whose title starts so, unless the server has prefixes of its own. */
const DRAFT_PREFIX = /^(WIP:|\[WIP\])\s*/i;
/** Gitea cannot list pull requests by their branch, so of the closed ones only the latest are searched. */
const CLOSED_SEARCHED = 100;
const RECHECKS = 8;
const RECHECK_MS = 500;

const Side = z.object({ label: text, ref: text, sha: text, repo: z.object({ full_name: z.string() }).nullish() });
const GiteaPull = z.object({
  id: z.number(),
  number: z.number(),
  title: text,
  body: text,
  html_url: text,
  user: login,
  state: z.enum(["open", "closed"]),
  draft: z.boolean().optional(),
  merged: z.boolean(),
  mergeable: z.boolean(),
  merge_base: text,
  merge_commit_sha: text,
  head: Side,
  base: Side,
  requested_reviewers: listOf(login),
  assignees: listOf(login),
  labels: labelNames,
  updated_at: time,
});
type GiteaPull = z.infer<typeof GiteaPull>;

/** The pairs of commits that stayed unmergeable, by pull request, so that a poll waits for each only once. */
const conflicts = new Map<string, string>();

type Pulls = Pick<Forge, "pull" | "pulls" | "pullsFrom" | "diffStat" | "createPull" | "editPull" | "merge">;

export function pullsOn(client: Client): Pulls {
  const { api, at } = client;
  const get = (number: number): Promise<GiteaPull> => read(GiteaPull, api.repos.repoGetPullRequest(...at, number));
  const list = (state: "open" | "closed", limit?: number): Promise<{ items: GiteaPull[]; total?: number }> =>
    readPages(
      listOf(GiteaPull),
      (paging) => api.repos.repoListPullRequests(...at, { state, sort: "recentupdate", ...paging }),
      limit,
    );
  const summarise = (pulls: GiteaPull[]): Promise<PullSummary[]> =>
    Promise.all(pulls.map((pull) => summaryOf(client, pull)));

  /** Gitea says "not mergeable" of a conflict, and also for a moment after each push. Only time tells them apart. */
  const settled = async (number: number): Promise<GiteaPull> => {
    let pull = await get(number);
    const commits = (): string => `${pull.head.sha} ${pull.base.sha}`;
    const isInDoubt = (): boolean => pull.state === "open" && !pull.mergeable && !isDraft(pull);
    for (let count = 0; count < RECHECKS && isInDoubt() && conflicts.get(pull.html_url) !== commits(); count++) {
      await sleep(RECHECK_MS);
      pull = await get(number);
    }
    if (isInDoubt()) conflicts.set(pull.html_url, commits());
    else conflicts.delete(pull.html_url);
    return pull;
  };

  return {
    async pull(number) {
      const pull = await settled(number);
      const mergeCommit = (pull.merged && pull.merge_commit_sha) || undefined;
      return { ...(await summaryOf(client, pull)), ...mergeabilityOf(pull), mergeCommit };
    },
    async pulls(limit) {
      const { items, total } = await list("open", limit);
      return { items: await summarise(items), total };
    },
    async pullsFrom(branch, fork = client.path) {
      const lists = await Promise.all([list("open"), list("closed", CLOSED_SEARCHED)]);
      const found = lists
        .flatMap(({ items }) => items)
        .filter(({ head }) => head.label === branch && isSame(head.repo?.full_name ?? "", fork));
      return summarise(found.sort((one, other) => other.number - one.number));
    },
    async diffStat(number) {
      const File = z
        .object({ filename: z.string(), additions: z.number(), deletions: z.number() })
        .transform((file) => ({ ...file, id: file.filename }));
      const Counts = z.object({ changed_files: z.number(), additions: z.number(), deletions: z.number() });
      const counts = Counts.safeParse((await api.repos.repoGetPullRequest(...at, number)).data).data;
      if (counts) return { files: counts.changed_files, added: counts.additions, removed: counts.deletions };
      const { items } = await readPages(listOf(File), (page) => api.repos.repoGetPullRequestFiles(...at, number, page));
      const sum = (field: "additions" | "deletions"): number => items.reduce((total, file) => total + file[field], 0);
      return { files: items.length, added: sum("additions"), removed: sum("deletions") };
    },
    async createPull({ title, body, branch, fork, base, isDraft }) {
      const head = fork ? `${fork.split("/")[0]}:${branch}` : branch;
      const pull = { title: isDraft ? asDraft(title) : title, body, head, base };
      return (await read(z.object({ number: z.number() }), api.repos.repoCreatePullRequest(...at, pull))).number;
    },
    async editPull(number, { isDraft: wanted, ...edit }) {
      if (edit.title !== undefined || wanted !== undefined) {
        const pull = await get(number);
        if (isDraft(pull) && !DRAFT_PREFIX.test(pull.title))
          throw new ForgeError(
            "unsupported",
            `This Gitea marks a draft with a prefix of its own. Change the title at ${pull.html_url}.`,
          );
        const title = (edit.title ?? pull.title).replace(DRAFT_PREFIX, "");
        edit.title = (wanted ?? isDraft(pull)) ? asDraft(title) : title;
      }
      await api.repos.repoEditPullRequest(...at, number, edit);
    },
    async merge(number, head, method) {
      await api.repos.repoMergePullRequest(...at, number, { Do: method, head_commit_id: head });
    },
  };
}

function isDraft(pull: GiteaPull): boolean {
  return pull.draft ?? DRAFT_PREFIX.test(pull.title);
}

function asDraft(title: string): string {
  return `WIP: ${title.replace(DRAFT_PREFIX, "")}`;
}

function mergeabilityOf(pull: GiteaPull): Pick<Pull, "mergeable" | "mergeNote"> {
  if (pull.state !== "open") return { mergeable: "unknown" };
  if (pull.mergeable) return { mergeable: "clean" };
  // A branch that holds all of its base cannot conflict with it.
  const holdsBase = pull.merge_base === pull.base.sha;
  if (!isDraft(pull)) return { mergeable: holdsBase ? "unknown" : "conflict" };
  if (holdsBase) return { mergeable: "clean" };
  return { mergeable: "blocked", mergeNote: "Gitea does not say whether a draft has conflicts" };
}

async function summaryOf(client: Client, pull: GiteaPull): Promise<PullSummary> {
  // Gitea counts all who ever reviewed among the requested reviewers.
  const reviews = pull.requested_reviewers.length > 0 ? await reviewsOf(client, pull.number) : [];
  const isAsked = (name: string): boolean =>
    reviews.findLast(({ user, state }) => user === name && state !== "PENDING")?.state === "REQUEST_REVIEW";
  return {
    number: pull.number,
    title: isDraft(pull) ? pull.title.replace(DRAFT_PREFIX, "") : pull.title,
    body: pull.body,
    url: pull.html_url,
    author: pull.user,
    state: pull.merged ? "merged" : pull.state,
    isDraft: isDraft(pull),
    // `ref` no longer names a branch that was deleted.
    branch: pull.head.label,
    isFromFork: pull.head.repo?.full_name !== pull.base.repo?.full_name,
    base: pull.base.ref,
    head: pull.head.sha,
    reviewers: [...new Set(pull.requested_reviewers)].filter((name) => name && isAsked(name)),
    assignees: pull.assignees,
    labels: pull.labels,
    updatedAt: pull.updated_at,
  };
}
