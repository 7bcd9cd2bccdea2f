import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, Issue } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import { firstOf } from "./board.ts";
import { type Client, labelNames, login, logins, optionalText } from "./client.ts";

/** To GitHub a pull request is an issue too, which has `pull_request`. */
const brief = z.object({
  number: z.number(),
  title: z.string(),
  html_url: z.string(),
  state: z.enum(["open", "closed"]),
  pull_request: z.object({ merged_at: optionalText }).nullish(),
});
const issue = brief.extend({
  body: text,
  user: login,
  assignees: logins,
  labels: labelNames,
  comments: z.number(),
  created_at: time,
  updated_at: time,
});
const event = z.object({ source: z.object({ issue: brief.nullish() }).nullish() });

const COUNT = `query($owner: String!, $name: String!, $filter: IssueFilters) {
  repository(owner: $owner, name: $name) { issues(states: OPEN, filterBy: $filter) { totalCount } }
}`;
const count = z
  .object({ repository: z.object({ issues: z.object({ totalCount: z.number() }) }) })
  .transform((data) => data.repository.issues.totalCount);

export function issuesOn(client: Client): Pick<Forge, "issue" | "issues" | "linkedPulls" | "createIssue"> {
  const { owner, name } = client;
  return {
    async issue(number) {
      const got = issueOf(await client.call("GET issues/{number}", { number }, issue));
      if (!got) throw new ForgeError("notFound", `#${number} is a pull request, not an issue. Use pr:${number}.`);
      return got;
    },

    issues(limit, { label, assignee, author } = {}) {
      const query = { state: "open", sort: "updated", direction: "desc", labels: label, assignee, creator: author };
      const filter = { labels: label && [label], assignee, createdBy: author };
      const pages = client.pages("GET issues", query, issue.transform(issueOf));
      return firstOf(pages, limit, () => client.graph(COUNT, { owner, name, filter }, count));
    },

    async linkedPulls(number) {
      const events = await client.list("GET issues/{number}/timeline", { number }, event);
      const pulls = events.flatMap(({ source }) => (source?.issue?.pull_request ? [source.issue] : []));
      return [...new Map(pulls.map((pull) => [pull.html_url, pull])).values()].map((pull) => ({
        number: pull.number,
        title: pull.title,
        state: pull.pull_request?.merged_at ? "merged" : pull.state,
        url: pull.html_url,
      }));
    },

    createIssue: async ({ title, body, labels }) =>
      (await client.call("POST issues", { data: { title, body, labels } }, brief)).number,
  };
}

function issueOf(got: z.infer<typeof issue>): Issue | undefined {
  if (got.pull_request) return undefined;
  const { number, title, body, state, assignees, labels, comments } = got;
  const times = { createdAt: got.created_at, updatedAt: got.updated_at };
  return { number, title, body, url: got.html_url, author: got.user, state, assignees, labels, comments, ...times };
}
