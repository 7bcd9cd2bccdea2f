// One repository on a forge, in the terms that the ops and the watcher use. Each kind of forge implements it.
// Times are milliseconds since 1970. Ids are strings, and a missing text is an empty one.

export interface Page<Item> {
  items: Item[];
  /** How many there are in all. Absent if the forge does not say and there may be more. */
  total?: number;
}

export interface PullSummary {
  number: number;
  title: string;
  body: string;
  url: string;
  author: string;
  state: "open" | "closed" | "merged";
  isDraft: boolean;
  /** The branch that it comes from, which may lie in a fork. */
  branch: string;
  isFromFork: boolean;
  base: string;
  /** The commit at the tip of `branch`. */
  head: string;
  /** Those who are asked for a review. */
  reviewers: string[];
  assignees: string[];
  labels: string[];
  updatedAt: number;
}

export interface Pull extends PullSummary {
  /** `unknown` while the forge works it out. `blocked`: by a rule of the forge's, which `mergeNote` names. */
  mergeable: "clean" | "conflict" | "behind" | "blocked" | "unknown";
  mergeNote?: string;
  mergeCommit?: string;
}

export interface DiffStat {
  files: number;
  added: number;
  removed: number;
  /** The forge held back the lines of some large files, so `added` and `removed` are too low. */
  isPartial?: boolean;
}

export type CheckState =
  "passed" | "failed" | "cancelled" | "running" | "queued" | "awaitingApproval" | "skipped" | "unknown";

export interface Check {
  name: string;
  /** A job that may fail or be left out, and so holds nothing up, counts as `skipped`. */
  state: CheckState;
  /** Differs for each attempt, and each time that a status is posted. */
  key: string;
  /** For `job`. A status that another service posted has none. */
  jobId?: string;
  run?: { id: string; name: string };
  description?: string;
  url?: string;
}

export interface Job {
  name: string;
  state: CheckState;
  url?: string;
  /** The step that failed. */
  step?: string;
  /** As plain lines with no time stamps: those of the failed step where they can be told apart, and otherwise all. */
  log: string;
  /** Why `log` is empty or partial. */
  note?: string;
}

/** A comment, a review, or a comment on a line. */
export interface Remark {
  /** Unique among all kinds of remark on one issue or pull request. */
  id: string;
  author: string;
  body: string;
  at: number;
  url?: string;
  /** Set on a review. One that is still a draft is left out, and one that was dismissed has `commented`. */
  verdict?: "approved" | "changesRequested" | "commented";
  /** The commit that a review is of, where the forge says. */
  commit?: string;
  path?: string;
  line?: number;
}

export interface Thread {
  /** For `reply` and `resolve`. */
  id: string;
  isResolved: boolean;
  path?: string;
  line?: number;
  /** With the ids that `remarks` gives them. */
  remarks: Remark[];
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  url: string;
  author: string;
  state: "open" | "closed";
  assignees: string[];
  labels: string[];
  comments: number;
  createdAt: number;
  updatedAt: number;
}

export interface PullEdit {
  title?: string;
  body?: string;
  base?: string;
  isDraft?: boolean;
  state?: "open" | "closed";
}

export type MergeMethod = "merge" | "squash" | "rebase";

/** GitLab numbers its issues and merge requests apart. */
export interface Subject {
  kind: "issue" | "pull";
  number: number;
}

/**
 * A failure is a `ForgeError`, or has one among its causes. No method sends a write twice. Lists are whole unless they
 * take a `limit`, and a list that is too long to read whole is an error.
 */
export interface Forge {
  /** The login that the token belongs to. */
  me(): Promise<string>;
  repository(): Promise<{ defaultBranch: string; url: string; mergeMethods: MergeMethod[] }>;
  /** Whether this login may push. It throws if that cannot be told. */
  canWrite(login: string): Promise<boolean>;
  /** The commit that a branch, a tag or a short id names. */
  commitOf(ref: string): Promise<string>;
  /** The newest release that is no draft and no prerelease. */
  latestRelease(): Promise<{ tag: string; url: string } | undefined>;
  /** With the number of open issues. */
  labels(): Promise<{ name: string; description: string; open: number }[]>;

  pull(number: number): Promise<Pull>;
  /** The open ones, the latest updated first. */
  pulls(limit: number): Promise<Page<PullSummary>>;
  /** Those from a branch, open or not, the newest first. `fork` is the path of the repository that has the branch. */
  pullsFrom(branch: string, fork?: string): Promise<PullSummary[]>;
  diffStat(number: number): Promise<DiffStat>;
  /** Oldest first, without the forge's own notes of events. The watcher polls this, so it uses only GET requests. */
  remarks(subject: Subject): Promise<Remark[]>;
  threads(number: number): Promise<Thread[]>;

  /** The latest attempt of each. Given a pull request, those that ran for it with this head too. It is polled. */
  checks(commit: string, pull?: number): Promise<Check[]>;
  /** Whether the commit has anything that would start checks. */
  hasCi(commit: string): Promise<boolean>;
  run(id: string): Promise<{ commit: string; checks: Check[] }>;
  job(id: string): Promise<Job>;
  rerunFailed(runId: string): Promise<void>;

  issue(number: number): Promise<Issue>;
  /** The open ones, the latest updated first, with no pull requests among them. */
  issues(limit: number, filter?: { label?: string; assignee?: string; author?: string }): Promise<Page<Issue>>;
  /** The pull requests that mention an issue or would close it. */
  linkedPulls(number: number): Promise<Pick<PullSummary, "number" | "title" | "state" | "url">[]>;

  /** Each gives the number or the id of what it made. */
  createPull(pull: {
    title: string;
    body: string;
    branch: string;
    fork?: string;
    base: string;
    isDraft: boolean;
  }): Promise<number>;
  editPull(number: number, edit: PullEdit): Promise<void>;
  /** The forge must refuse if the head is not `head`. It never sets a merge to happen later. */
  merge(number: number, head: string, method: MergeMethod): Promise<void>;
  createIssue(issue: { title: string; body: string; labels: string[] }): Promise<number>;
  comment(subject: Subject, body: string): Promise<string>;
  reply(number: number, thread: Thread, body: string): Promise<string>;
  resolve(number: number, thread: Thread): Promise<void>;
}

/** What a kind of forge is given. */
export interface Connection {
  /** With no slash at its end. */
  apiURL: string;
  /** Such as `owner/name`. On GitLab it may have more parts. */
  path: string;
  /** All requests go through this. See `transport.ts`. */
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
}
