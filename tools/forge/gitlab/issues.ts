import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, Issue } from "../api/forge.ts";
import { allOf, type Client, firstOf, login, logins, read, withIid } from "./client.ts";
import { MergeRequest, summaryOf } from "./merge-requests.ts";
import { withoutQuickActions } from "./quick-actions.ts";

const GitLabIssue = z
  .object({
    iid: z.number(),
    title: z.string(),
    description: text,
    web_url: z.string(),
    author: login,
    state: z.string(),
    assignees: logins,
    labels: z.array(z.string()).default([]),
    user_notes_count: z.number().default(0),
    created_at: time,
    updated_at: time,
  })
  .transform(
    (issue): Issue => ({
      number: issue.iid,
      title: issue.title,
      body: issue.description,
      url: issue.web_url,
      author: issue.author,
      state: issue.state === "closed" ? "closed" : "open",
      assignees: issue.assignees,
      labels: issue.labels,
      comments: issue.user_notes_count,
      createdAt: issue.created_at,
      updatedAt: issue.updated_at,
    }),
  );
const Label = z.object({ name: z.string(), description: text, open_issues_count: z.number() });

export function issues({
  api,
  path,
  project,
}: Client): Pick<Forge, "issue" | "issues" | "linkedPulls" | "createIssue" | "labels"> {
  return {
    issue: (number) => read(GitLabIssue, api.Issues.show(number, { projectId: path })),

    issues(limit, { label, assignee, author } = {}) {
      const filter = { labels: label, assigneeUsername: assignee ? [assignee] : undefined, authorUsername: author };
      return firstOf(limit, GitLabIssue, (paging) =>
        api.Issues.all({ projectId: path, state: "opened", orderBy: "updated_at", sort: "desc", ...filter, ...paging }),
      );
    },

    async linkedPulls(number) {
      const [{ id }, related] = await Promise.all([
        project(),
        allOf(MergeRequest, (paging) => api.Issues.allRelatedMergeRequests(path, number, paging)),
      ]);
      // The number of another project's request would name the wrong one here.
      return related.filter((request) => request.target_project_id === id).map(summaryOf);
    },

    async createIssue({ title, body, labels }) {
      const made = api.Issues.create(path, title, { description: withoutQuickActions(body), labels: labels.join(",") });
      return (await read(withIid, made)).iid;
    },

    async labels() {
      const labels = await allOf(Label, (paging) => api.ProjectLabels.all(path, { withCounts: true, ...paging }));
      return labels.map(({ name, description, open_issues_count: open }) => ({ name, description, open }));
    },
  };
}
