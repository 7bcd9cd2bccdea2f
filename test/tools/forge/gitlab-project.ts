// The issues, merge requests and notes of the GitLab mock.
import { hash } from "node:crypto";
import { BareRepository } from "./bare-repository.ts";
import { PROJECT_ID } from "./gitlab-ci.ts";
import { found, type Params, Refusal } from "./gitlab-server.ts";
import type { Person } from "./stage.ts";

export const PEOPLE: Person[] = ["dev", "colleague", "stranger"];

export function userOf(username: Person): { id: number; username: Person; state: string } {
  return { id: PEOPLE.indexOf(username) + 1, username, state: "active" };
}

interface Note {
  id: number;
  body: string;
  author: object;
  created_at: string;
  system: boolean;
  resolvable: boolean;
  resolved?: boolean;
  position?: { new_path: string; old_path: string; new_line: number; old_line: null };
}

interface Discussion {
  id: string;
  individual_note: boolean;
  notes: Note[];
}

export interface Item {
  iid: number;
  title: string;
  description: string | null;
  by: Person;
  state: string;
  labels: string[];
  assignee?: Person;
  created_at: string;
  updated_at: string;
  discussions: Discussion[];
}

export interface MergeRequest extends Item {
  source_branch: string;
  target_branch: string;
  reviewers: Map<Person, string>;
  approvers: Set<Person>;
  versions: { head_commit_sha: string; created_at: string }[];
  /** These replace what the mock works out. A merge fixes the commits here. */
  fixed: { sha?: string; start?: string; [field: string]: unknown };
}

export class GitLabProject {
  readonly git = new BareRepository();
  readonly settings = {
    merge_method: "merge",
    squash_option: "default_off",
    ci_config_path: "",
    auto_devops_enabled: false,
  };
  readonly labels = new Set<string>();
  readonly issues: Item[] = [];
  readonly requests: MergeRequest[] = [];
  #lastNote = 1000;
  #lastTime = 0;

  constructor(readonly webURL: string) {}

  /** No two moments are the same, so orders by time are certain. */
  now(): string {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    return new Date(this.#lastTime).toISOString();
  }

  request(iid: string | number): MergeRequest {
    return found(this.requests[Number(iid) - 1], "Merge Request");
  }

  issue(iid: string | number): Item {
    return found(this.issues[Number(iid) - 1], "Issue");
  }

  openIssue(by: Person, params: Params, assignee?: Person): Item {
    const issue = { ...this.#item(this.issues, by, params), assignee };
    this.issues.push(issue);
    return issue;
  }

  openRequest(by: Person, params: Params): MergeRequest {
    const { source_branch = "", target_branch = "" } = params;
    const twin = this.requests.find(
      (one) => one.state === "opened" && one.source_branch === source_branch && one.target_branch === target_branch,
    );
    if (twin) throw new Refusal(409, `Another open merge request already exists for this source branch: !${twin.iid}`);
    if (!this.git.headOf(source_branch)) throw new Refusal(400, "source_branch does not exist");
    const reviews = { reviewers: new Map(), approvers: new Set<Person>() };
    const request = {
      ...this.#item(this.requests, by, params),
      source_branch,
      target_branch,
      ...reviews,
      versions: [],
      fixed: {},
    };
    this.requests.push(request);
    return request;
  }

  addNote(item: Item, by: Person, body: string, more: Partial<Note> = {}, discussion?: Discussion): Note {
    item.updated_at = this.now();
    const id = ++this.#lastNote;
    const note = {
      id,
      body: stored(body),
      author: userOf(by),
      created_at: item.updated_at,
      system: false,
      resolvable: false,
      ...more,
    };
    if (discussion) discussion.notes.push(note);
    else item.discussions.push({ id: hash("sha1", String(id)), individual_note: !note.resolvable, notes: [note] });
    return note;
  }

  commitsOf({ fixed, source_branch, target_branch }: MergeRequest): [start: string, head: string] {
    return [fixed.start ?? this.git.headOf(target_branch) ?? "", fixed.sha ?? this.git.headOf(source_branch) ?? ""];
  }

  /** The newest first. The mock learns of a push only when it looks. */
  versionsOf(request: MergeRequest): MergeRequest["versions"] {
    const [, head] = this.commitsOf(request);
    if (request.versions[0]?.head_commit_sha !== head)
      request.versions.unshift({ head_commit_sha: head, created_at: this.now() });
    return request.versions;
  }

  merge(request: MergeRequest, { sha, squash }: Params): void {
    const [start, head] = this.commitsOf(request);
    if (this.showRequest(request).detailed_merge_status !== "mergeable")
      throw new Refusal(405, "405 Method Not Allowed");
    if (sha && sha !== head) throw new Refusal(409, `SHA does not match HEAD of source branch: ${head}`);
    const commit = this.git.merge(request.target_branch, head, squash === "true" ? "squash" : "merge");
    Object.assign(request, { state: "merged", updated_at: this.now() });
    Object.assign(request.fixed, {
      start,
      sha: head,
      [squash === "true" ? "squash_commit_sha" : "merge_commit_sha"]: commit,
    });
    for (const [, iid] of request.description?.matchAll(/\b(?:closes|fixes|resolves) #(\d+)/gi) ?? [])
      Object.assign(this.issues[Number(iid) - 1] ?? {}, { state: "closed" });
  }

  showItem(
    { iid, title, description, by, state, labels, assignee, created_at, updated_at, discussions }: Item,
    kind = "issues",
  ): object {
    return {
      ...{ id: 9000 + iid, iid, project_id: PROJECT_ID, title, description, state, labels, created_at, updated_at },
      author: userOf(by),
      assignees: assignee ? [userOf(assignee)] : [],
      user_notes_count: discussions.flatMap(({ notes }) => notes).filter((note) => !note.system).length,
      web_url: `${this.webURL}/-/${kind}/${iid}`,
    };
  }

  showRequest(request: MergeRequest): Record<string, unknown> {
    const { source_branch, target_branch, reviewers, state } = request;
    const [start, sha] = this.commitsOf(request);
    const draft = /^(\[draft\]|\(draft\)|draft:)/i.test(request.title);
    const has_conflicts = state === "opened" && this.git.conflicts(start, sha);
    const obstacles = {
      not_open: state !== "opened",
      draft_status: draft,
      requested_changes: [...reviewers.values()].includes("requested_changes"),
      conflict: has_conflicts,
    };
    return {
      ...this.showItem(request, "merge_requests"),
      ...{ source_branch, target_branch, sha, draft, has_conflicts, merge_commit_sha: null, squash_commit_sha: null },
      source_project_id: PROJECT_ID,
      target_project_id: PROJECT_ID,
      reviewers: [...reviewers.keys()].map(userOf),
      merge_status: has_conflicts ? "cannot_be_merged" : "can_be_merged",
      detailed_merge_status: Object.entries(obstacles).find(([, holds]) => holds)?.[0] ?? "mergeable",
      ...request.fixed,
    };
  }

  /** GitLab makes a label that does not exist yet. */
  #item(siblings: Item[], by: Person, { title, description, labels: names }: Params): Item {
    if (!title) throw new Refusal(400, "title is missing");
    const labels = names?.split(",").filter(Boolean) ?? [];
    for (const label of labels) this.labels.add(label);
    const at = this.now();
    const texts = { title: title.trim(), description: description ? stored(description) : null };
    return {
      iid: siblings.length + 1,
      ...texts,
      by,
      state: "opened",
      labels,
      created_at: at,
      updated_at: at,
      discussions: [],
    };
  }
}

/** Looking for quick actions costs a text its carriage returns and the white space at its end. */
export function stored(text: string): string {
  const kept = text.replaceAll("\r", "").trimEnd();
  if (/^\/(merge|approve|close)( |$)/im.test(kept)) throw new Error("a quick action arrived");
  return kept;
}
