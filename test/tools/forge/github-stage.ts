import { MockCi } from "./github-ci.ts";
import { MockProject } from "./github-project.ts";
import { GitHubServer, TOKEN } from "./github-server.ts";
import type { Stage } from "./stage.ts";

const REVIEW_STATES = { approved: "APPROVED", changesRequested: "CHANGES_REQUESTED", commented: "COMMENTED" };

export interface GitHubStage extends Stage {
  server: GitHubServer;
  project: MockProject;
  ci: MockCi;
}

/** A mock GitHub. `close` throws if a request or a reply did not match GitHub's published descriptions. */
export async function startGitHub({ isEnterprise = false } = {}): Promise<GitHubStage> {
  const server = new GitHubServer();
  const [project, ci] = [new MockProject(server), new MockCi(server)];
  // The routes of checks come first, since `commits/{ref}` would match them too.
  await server.start({ ...ci.routes(), ...project.routes() }, project.graphRoot(), isEnterprise);
  const { host, apiURL } = server;
  return {
    ...{ server, project, ci, kind: "github", host, apiURL, path: "dev/app", token: TOKEN },
    remoteURL: `http://${host}/dev/app.git`,
    gitURL: project.git.folder,
    addLabel: async (name) => void project.labels.add(name),
    openIssue: async (by, issue) => project.open(by, issue).fields.number,
    openPull: async (by, pull) => project.openPull(by, pull).fields.number,
    comment: async (by, { number }, body) => void project.comment(by, number, body),
    review: async (by, number, { verdict, body, on }) =>
      void project.review(by, number, REVIEW_STATES[verdict], body, on),
    setStatus: async (commit, status) => ci.setStatus(commit, status),
    addRun: async (commit, jobs) => String(ci.addRun(commit, jobs).id),
    merge: async (number) => void project.merge(number),
    async close() {
      project.git.remove();
      server.close();
    },
  };
}
