// A real Gitea on loopback: one server for a test file, and a new repository for each stage.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { startProgram, until } from "../support/processes.ts";
import type { Person, Stage } from "../tools/forge/stage.ts";
import { freePort, programPath } from "./servers.ts";

const PEOPLE: Person[] = ["dev", "colleague", "stranger"];
const EVENTS = { approved: "APPROVED", changesRequested: "REQUEST_CHANGES", commented: "COMMENT" };
const STATES = { pending: "pending", passed: "success", failed: "failure" };
/** Far below the usual 50, so that short lists have pages too. */
export const PAGE_CAP = 4;

const settingsFor = (folder: string, port: number) => `
WORK_PATH = ${folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[git.config]
core.fsync = none
[security]
INSTALL_LOCK = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[api]
MAX_RESPONSE_ITEMS = ${PAGE_CAP}
DEFAULT_PAGING_NUM = ${PAGE_CAP}
[queue]
TYPE = channel
[log]
LEVEL = Warn
[cron.update_checker]
ENABLED = false
`;

async function startServer() {
  const cwd = mkdtempSync(join(tmpdir(), "hearth-gitea-"));
  const port = await freePort();
  const [host, gitea, config] = [`127.0.0.1:${port}`, programPath("gitea"), join(cwd, "app.ini")];
  const options = { cwd, env: { PATH: `${dirname(gitea)}:/usr/bin:/bin`, HOME: cwd } };
  const run = (words: string) =>
    execFileSync(gitea, ["--config", config, ...words.split(" ")], { ...options, encoding: "utf8" });
  writeFileSync(config, settingsFor(cwd, port));
  run("migrate");
  const tokenFor = (name: Person) =>
    /\b[\da-f]{40}\b/.exec(
      run(
        `admin user create --username ${name} --email ${name}@example.test --random-password --must-change-password=false --access-token --access-token-scopes all`,
      ),
    )[0];
  const tokens = Object.fromEntries(PEOPLE.map((name) => [name, tokenFor(name)]));

  const program = startProgram(gitea, ["--config", config, "web"], options);
  const apiURL = `http://${host}/api/v1`;
  const stop = async (): Promise<void> => {
    program.child.kill();
    await program.finished;
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  };
  await until(async () => (await fetch(`${apiURL}/version`)).ok, 50_000).catch(async () => {
    await stop();
    throw new Error(`Gitea did not start:\n${program.output.stdout}${program.output.stderr}`);
  });
  /** A request as somebody, such as `as("dev", "GET /user")`. */
  const as = async (person: Person, request: string, body?: object) => {
    const [method, path] = request.split(" ");
    const headers = { authorization: `token ${tokens[person]}`, "content-type": "application/json" };
    const response = await fetch(apiURL + path, { method, headers, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${request} as ${person}: ${response.status} ${text}`);
    return text ? JSON.parse(text) : {};
  };
  return { host, apiURL, tokens, as, stop };
}

let server: ReturnType<typeof startServer> | undefined;
let stages = 0;

export function giteaServer(): ReturnType<typeof startServer> {
  server ??= startServer();
  return server;
}

/** For `afterAll`. */
export async function stopGitea(): Promise<void> {
  await (await server)?.stop();
  server = undefined;
}

/** `colleague` owns the repository or its organisation, so that the token of `dev` has write access and no more. */
export async function startGitea(organisation?: string): Promise<Stage> {
  const { host, apiURL, tokens, as } = await giteaServer();
  const name = `app${++stages}`;
  const path = `${organisation ?? "colleague"}/${name}`;
  const at = `/repos/${path}`;
  const home = organisation ? `/orgs/${organisation}` : "/user";
  await as("colleague", `POST ${home}/repos`, { name, auto_init: true, readme: "Default", default_branch: "main" });
  await as("colleague", `PUT ${at}/collaborators/dev`, { permission: "write" });
  const labelIds = new Map<string, number>();
  return {
    ...{ kind: "gitea", host, apiURL, path, token: tokens.dev },
    remoteURL: `http://${host}/${path}.git`,
    gitURL: `http://dev:${tokens.dev}@${host}/${path}.git`,
    async addLabel(label) {
      labelIds.set(label, (await as("colleague", `POST ${at}/labels`, { name: label, color: "#cc0000" })).id);
    },
    async openIssue(by, { labels = [], ...issue }) {
      return (await as(by, `POST ${at}/issues`, { ...issue, labels: labels.map((label) => labelIds.get(label)) }))
        .number;
    },
    async openPull(by, { title, body, branch, reviewer }) {
      const { number } = await as(by, `POST ${at}/pulls`, { title, body, head: branch, base: "main" });
      if (reviewer) await as(by, `POST ${at}/pulls/${number}/requested_reviewers`, { reviewers: [reviewer] });
      return number;
    },
    async comment(by, { number }, body) {
      await as(by, `POST ${at}/issues/${number}/comments`, { body });
    },
    async review(by, number, { verdict, body, on }) {
      const { head } = await as(by, `GET ${at}/pulls/${number}`);
      const comments = on ? [{ path: on.path, new_position: on.line, body: on.body }] : [];
      await as(by, `POST ${at}/pulls/${number}/reviews`, {
        event: EVENTS[verdict],
        body,
        commit_id: head.sha,
        comments,
      });
    },
    async setStatus(commit, { name: context, state, description }) {
      await as("colleague", `POST ${at}/statuses/${commit}`, { context, state: STATES[state], description });
    },
    async merge(number) {
      await until(async () => (await as("colleague", `GET ${at}/pulls/${number}`)).mergeable);
      await as("colleague", `POST ${at}/pulls/${number}/merge`, { Do: "merge" });
    },
    async close() {},
  };
}
