// A GitLab under a sub-path with one project in a nested group, written from GitLab's REST documentation.
import { GitLabCi, PROJECT_ID, traceOf } from "./gitlab-ci.ts";
import { GitLabProject, type Item, PEOPLE, stored, userOf } from "./gitlab-project.ts";
import { found, GitLabServer, type Params, Refusal, type Routes, TOKEN } from "./gitlab-server.ts";
import type { Stage } from "./stage.ts";

const PATH = "acme/tools/app";
/** The number of another project, which has only pipelines. */
export const FORK_ID = 8;
/** By user id: a maintainer, a developer and a reporter, each through the group. */
const ACCESS_LEVELS: Record<string, number> = { 1: 40, 2: 30, 3: 20 };

export interface GitLabStage extends Stage {
  server: GitLabServer;
  project: GitLabProject;
  ci: GitLabCi;
}

function projectIdOf(name: string): number {
  return found({ [PATH]: PROJECT_ID, [PROJECT_ID]: PROJECT_ID, [FORK_ID]: FORK_ID }[name], "Project");
}

function listed<Kind extends Item>(items: Kind[], params: Params): Kind[] {
  const { state = "all", labels, author_username: author, "assignee_username[]": assignee } = params;
  const order = params.order_by === "updated_at" ? "updated_at" : "created_at";
  return items
    .filter((item) => [item.state, "all"].includes(state) && (!labels || item.labels.includes(labels)))
    .filter((item) => (!author || item.by === author) && (!assignee || item.assignee === assignee))
    .sort((a, b) => b[order].localeCompare(a[order]));
}

/** By the path below the project's. */
function routesOf(project: GitLabProject, ci: GitLabCi): Routes {
  const { git } = project;
  const discussionOf = (iid: string, id: string): Item["discussions"][number] =>
    found(
      project.request(iid).discussions.find((one) => one.id === id),
      "Discussion",
    );
  return {
    "GET ": () => ({
      id: PROJECT_ID,
      path_with_namespace: PATH,
      web_url: project.webURL,
      default_branch: "main",
      ...project.settings,
    }),
    "GET /members/all/:": (_, id) => ({
      id: Number(id),
      state: "active",
      access_level: found(ACCESS_LEVELS[id], "Member"),
    }),
    "GET /releases": () => [],
    "GET /labels": ({ with_counts }) =>
      [...project.labels].sort().map((name) => {
        const open_issues_count = listed(project.issues, { state: "opened", labels: name }).length;
        return { name, description: null, ...(with_counts === "true" && { open_issues_count }) };
      }),
    "GET /repository/commits/:": (_, ref) => {
      const id = found(git.commitOf(ref), "Commit");
      return {
        id,
        parent_ids: git
          .git(["rev-parse", `${id}^@`])
          .split("\n")
          .filter(Boolean),
      };
    },
    "GET /repository/files/:": ({ ref = "" }, path) => ({
      file_path: found(
        git.list(ref).find((name) => name === path),
        "File",
      ),
    }),

    "GET /issues": (params) => listed(project.issues, params).map((issue) => project.showItem(issue)),
    "POST /issues": (params) => project.showItem(project.openIssue("dev", params)),
    "GET /issues/:": (_, iid) => project.showItem(project.issue(iid)),
    "GET /issues/:/discussions": (_, iid) => project.issue(iid).discussions,
    "POST /issues/:/notes": ({ body = "" }, iid) => project.addNote(project.issue(iid), "dev", body),
    "GET /issues/:/related_merge_requests": (_, iid) =>
      project.requests
        .filter(({ title, description }) => new RegExp(`#${iid}\\b`).test(`${title} ${description}`))
        .map((request) => project.showRequest(request)),

    "GET /merge_requests": (params) =>
      listed(project.requests, params)
        .filter((request) => !params.source_branch || request.source_branch === params.source_branch)
        .map((request) => project.showRequest(request)),
    "POST /merge_requests": (params) => project.showRequest(project.openRequest("dev", params)),
    "GET /merge_requests/:": (_, iid) => project.showRequest(project.request(iid)),
    "PUT /merge_requests/:": ({ title, description, target_branch, state_event }, iid) => {
      const request = project.request(iid);
      if ((title ?? description ?? target_branch ?? state_event) === undefined)
        throw new Refusal(400, "no parameter is given");
      request.title = title ?? request.title;
      request.target_branch = target_branch ?? request.target_branch;
      if (description !== undefined) request.description = stored(description);
      if (state_event) request.state = state_event === "close" ? "closed" : "opened";
      request.updated_at = project.now();
      return project.showRequest(request);
    },
    "PUT /merge_requests/:/merge": (params, iid) => {
      project.merge(project.request(iid), params);
      return project.showRequest(project.request(iid));
    },
    "GET /merge_requests/:/diffs": (_, iid) =>
      git
        .diff(...project.commitsOf(project.request(iid)))
        .map(({ path, patch }) => ({ old_path: path, new_path: path, diff: patch })),
    "GET /merge_requests/:/pipelines": (_, iid) =>
      ci.pipelines
        .filter(
          ({ ref }) => ref === project.request(iid).source_branch || ref.startsWith(`refs/merge-requests/${iid}/`),
        )
        .filter(({ source }) => source !== "parent_pipeline")
        .map((pipeline) => ci.show(pipeline)),
    "GET /merge_requests/:/versions": (_, iid) => project.versionsOf(project.request(iid)),
    "GET /merge_requests/:/approvals": (_, iid) => ({
      approved_by: [...project.request(iid).approvers].map((name) => ({ user: userOf(name) })),
    }),
    "GET /merge_requests/:/reviewers": (_, iid) => {
      const { reviewers, created_at } = project.request(iid);
      return [...reviewers].map(([name, state]) => ({ user: userOf(name), state, created_at }));
    },
    "GET /merge_requests/:/discussions": (_, iid) => project.request(iid).discussions,
    "POST /merge_requests/:/notes": ({ body = "" }, iid) => project.addNote(project.request(iid), "dev", body),
    "POST /merge_requests/:/discussions/:/notes": ({ body = "" }, iid, id) => {
      const discussion = discussionOf(iid, id);
      const { position, resolved } = discussion.notes[0] ?? {};
      return project.addNote(project.request(iid), "dev", body, { resolvable: true, resolved, position }, discussion);
    },
    "PUT /merge_requests/:/discussions/:": ({ resolved }, iid, id) => {
      for (const note of discussionOf(iid, id).notes) note.resolved = resolved === "true";
      return discussionOf(iid, id);
    },
  };
}

export async function startGitLab(): Promise<GitLabStage> {
  const server = new GitLabServer();
  const host = await server.listen();
  const webURL = `http://${host}/gitlab/${PATH}`;
  const project = new GitLabProject(webURL);
  const ci = new GitLabCi(webURL);
  Object.assign(server.routes, ci.routes(projectIdOf), {
    "GET user": () => userOf("dev"),
    "GET users": ({ username }: Params) => PEOPLE.filter((name) => name === username).map(userOf),
  });
  for (const [route, serve] of Object.entries(routesOf(project, ci)))
    server.routes[route.replace(" ", " projects/:")] = (params, name, ...rest) =>
      projectIdOf(name) && serve(params, ...rest);
  const branchOf = (commit: string): string =>
    project.git.git(["branch", "--contains", commit, "--format=%(refname:short)"]).split("\n")[0] ?? "main";

  return {
    ...{ server, project, ci, host, kind: "gitlab", path: PATH, token: TOKEN },
    apiURL: `http://${host}/gitlab/api/v4`,
    remoteURL: `${webURL}.git`,
    gitURL: project.git.folder,

    addLabel: async (name) => void project.labels.add(name),
    openIssue: async (by, { title, body, labels, assignee }) =>
      project.openIssue(by, { title, description: body, labels: labels?.join(",") }, assignee).iid,
    async openPull(by, { title, branch, body, reviewer }) {
      const request = project.openRequest(by, {
        title,
        description: body,
        source_branch: branch,
        target_branch: "main",
      });
      if (reviewer) request.reviewers.set(reviewer, "unreviewed");
      return request.iid;
    },
    async comment(by, { kind, number }, body) {
      project.addNote(kind === "pull" ? project.request(number) : project.issue(number), by, body);
    },
    async review(by, number, { verdict, body, on }) {
      const request = project.request(number);
      project.versionsOf(request);
      if (on) {
        const position = { new_path: on.path, old_path: on.path, new_line: on.line, old_line: null };
        project.addNote(request, by, on.body, { resolvable: true, resolved: false, position });
      }
      if (body) project.addNote(request, by, body);
      if (verdict === "commented") return;
      const approves = verdict === "approved";
      request.reviewers.set(by, approves ? "approved" : "requested_changes");
      request.approvers[approves ? "add" : "delete"](by);
      project.addNote(request, by, approves ? "approved this merge request" : "requested changes", { system: true });
    },
    async setStatus(commit, { name, state, description }) {
      ci.postStatus(commit, branchOf(commit), { name, status: state === "passed" ? "success" : state, description });
    },
    async addRun(commit, jobs) {
      const ended = jobs.map(({ name, steps }) => {
        return { name, status: steps.some((step) => step.fails) ? "failed" : "success", trace: traceOf(steps) };
      });
      return String(ci.addPipeline(commit, ended, { ref: branchOf(commit) }).id);
    },
    merge: async (number) => project.merge(project.request(number), {}),
    async close() {
      project.git.remove();
      await server.close();
    },
  };
}
