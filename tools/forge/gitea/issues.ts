import * as z from "zod";
import { listOf, text, time } from "../api/fields.ts";
import type { Forge, Issue } from "../api/forge.ts";
import { ForgeError, nothingIf } from "../api/forge-error.ts";
import { type Client, isSame, labelNames, login, read, readPages, totalIn } from "./client.ts";

/** Up to so many open issues are all read, to be sorted here. */
const READ_WHOLE = 200;
const HOUR_MS = 3_600_000;

const Label = z.object({ id: z.number(), name: z.string(), description: text });
const GiteaIssue = z.object({
  id: z.number(),
  number: z.number(),
  title: text,
  body: text,
  html_url: text,
  user: login,
  state: z.enum(["open", "closed"]),
  assignees: listOf(login),
  labels: labelNames,
  comments: z.number(),
  created_at: time,
  updated_at: time,
  pull_request: z.object({ merged: z.boolean() }).nullish(),
  repository: z.object({ full_name: z.string() }).nullish(),
});
type GiteaIssue = z.infer<typeof GiteaIssue>;
type Query = { labels?: string; assigned_by?: string; created_by?: string; since?: string };

export function issuesOn(client: Client): Pick<Forge, "labels" | "issue" | "issues" | "linkedPulls" | "createIssue"> {
  const { api, at } = client;
  const open = { state: "open", type: "issues" } as const;
  const all = async (query: Query): Promise<GiteaIssue[]> =>
    (await readPages(listOf(GiteaIssue), (page) => api.repos.issueListIssues(...at, { ...open, ...query, ...page })))
      .items;
  /** Gitea drops a filter by a label that it does not find, and then there is no count. */
  const count = async (query: Query): Promise<number | undefined> => {
    const reply = api.repos.issueListIssues(...at, { ...open, ...query, limit: 1 });
    const [first] = await read(listOf(GiteaIssue), reply);
    return first && query.labels && !first.labels.includes(query.labels) ? undefined : totalIn(reply);
  };
  const allLabels = async (): Promise<z.infer<typeof Label>[]> => {
    const own = await readPages(listOf(Label), (paging) => api.repos.issueListLabels(...at, paging));
    const shared = await readPages(listOf(Label), (paging) => api.orgs.orgListLabels(at[0], paging)).catch(
      nothingIf("notFound", "forbidden"),
    );
    return [...own.items, ...(shared?.items ?? [])];
  };

  return {
    async labels() {
      const labels = await allLabels();
      const issues = ((await count({})) ?? 0) <= READ_WHOLE ? await all({}) : undefined;
      const counted = [];
      for (const { name, description } of labels) {
        const among = (list: GiteaIssue[]): number => list.filter((issue) => issue.labels.includes(name)).length;
        const number = issues ? among(issues) : ((await count({ labels: name })) ?? among(await all({})));
        counted.push({ name, description, open: number });
      }
      return counted;
    },
    async issue(number) {
      const issue = await read(GiteaIssue, api.repos.issueGetIssue(...at, number));
      if (issue.pull_request)
        throw new ForgeError("refused", `${number} is a pull request. Read it with pr:${number}.`);
      return issueOf(issue);
    },
    async issues(limit, { label, assignee, author } = {}) {
      const query: Query = { labels: label, assigned_by: assignee, created_by: author };
      const total = await count(query);
      // Gitea lists by the time of creation only. Of many issues, ever more of the past is read until there are enough.
      if (total !== undefined && total > Math.max(READ_WHOLE, limit)) {
        for (let age = HOUR_MS; age < Date.now() && !query.since; age *= 4) {
          const since = new Date(Date.now() - age).toISOString();
          if (((await count({ ...query, since })) ?? 0) >= limit) query.since = since;
        }
      }
      const found = (await all(query)).filter((issue) => !label || issue.labels.includes(label));
      found.sort((one, other) => other.updated_at - one.updated_at);
      return { items: found.slice(0, limit).map(issueOf), total: query.since ? total : found.length };
    },
    async linkedPulls(number) {
      // Asked for no page, Gitea gives the whole timeline.
      const Event = z.object({ ref_issue: GiteaIssue.nullish(), ref_action: text });
      const events = await read(listOf(Event), api.repos.issueGetCommentsAndTimeline(...at, number));
      const pulls = events.flatMap(({ ref_issue: pull, ref_action: action }) => {
        // `neutered` marks a mention that was edited away.
        if (!pull?.pull_request || action === "neutered" || !isSame(pull.repository?.full_name ?? "", client.path))
          return [];
        const state = pull.pull_request.merged ? ("merged" as const) : pull.state;
        return [{ number: pull.number, title: pull.title, state, url: pull.html_url }];
      });
      return [...new Map(pulls.map((pull) => [pull.number, pull])).values()];
    },
    async createIssue({ title, body, labels: names }) {
      const known = names.length > 0 ? await allLabels() : [];
      const labels = names.map((name) => {
        const label = known.find((one) => one.name === name) ?? known.find((one) => isSame(one.name, name));
        if (!label) throw new ForgeError("refused", `${client.path} has no label ${name}. The op labels lists them.`);
        return label.id;
      });
      return (await read(GiteaIssue, api.repos.issueCreateIssue(...at, { title, body, labels }))).number;
    },
  };
}

function issueOf(issue: GiteaIssue): Issue {
  const { number, title, body, state, assignees, labels, comments } = issue;
  const times = { createdAt: issue.created_at, updatedAt: issue.updated_at };
  return { number, title, body, url: issue.html_url, author: issue.user, state, assignees, labels, comments, ...times };
}
