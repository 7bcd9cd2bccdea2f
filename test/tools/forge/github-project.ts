// The issues, pull requests and remarks of the mock GitHub, over REST and GraphQL.
import type { Json } from "../../support/script.ts";
import { BareRepository } from "./bare-repository.ts";
import { type GitHubServer, Paged, type Routes, refuse } from "./github-server.ts";

const WEB = "https://github.example/dev/app";
const REPOSITORY = { full_name: "dev/app" };
const ROLES = { dev: "admin", colleague: "write", stranger: "read" };

const userOf = (login?: string): Json => (login ? { login } : null);

export class MockProject {
  readonly git = new BareRepository();
  readonly labels = new Set<string>();
  /** Issues and pull requests, which share their numbers. Only the latter have `pull`. */
  readonly items: Json[] = [];
  #lastId = 3_000_000_000;
  #lastTime = 0;
  readonly #comparisons = new Map<string, Json>();

  constructor(private readonly server: GitHubServer) {}

  item(number: number): Json {
    return this.items[number - 1] ?? refuse(404);
  }

  open(by: string | undefined, { title, body, labels = [], assignee }: Json, pull?: Json): Json {
    const [number, now] = [this.items.length + 1, this.#now()];
    for (const label of labels) this.labels.add(label);
    const fields = {
      ...{
        id: ++this.#lastId,
        node_id: `N_${number}`,
        number,
        title,
        body: body || null,
        state: "open",
        user: userOf(by),
      },
      ...{ html_url: `${WEB}/${pull ? "pull" : "issues"}/${number}`, created_at: now, updated_at: now },
      ...{ labels: labels.map((name) => ({ name, description: "" })), assignees: assignee ? [userOf(assignee)] : [] },
    };
    this.items.push({ fields, pull, comments: [], reviews: [], threads: [] });
    return this.items.at(-1);
  }

  openPull(by: string | undefined, { branch, base = "main", draft = false, reviewer, ...text }: Json): Json {
    const isOpen = this.#pulls("open").some(({ pull }) => pull.branch === branch && pull.base === base);
    if (isOpen || !this.git.headOf(branch)) refuse(422, "Validation Failed");
    return this.open(by, text, { branch, base, draft, reviewers: reviewer ? [reviewer] : [], from: REPOSITORY });
  }

  comment(by: string | undefined, number: number, body: string): Json {
    const { comments } = this.item(number);
    comments.push({ ...this.#written(by, number, body), created_at: this.#now() });
    return comments.at(-1);
  }

  /** `on` is a comment on a line, which starts a thread unless it has one. */
  review(by: string, number: number, state: string, body: string, on?: Json): Json {
    const item = this.item(number);
    const [written, now] = [this.#written(by, number, body), this.#now()];
    item.reviews.push({
      ...written,
      state,
      commit_id: this.#ends(item).head,
      ...(state !== "PENDING" && { submitted_at: now }),
    });
    item.pull.reviewers = item.pull.reviewers.filter((login) => login !== by);
    if (!on) return undefined;
    const thread = on.thread ?? {
      id: `PRRT_${written.id}`,
      isResolved: false,
      path: on.path,
      line: on.line,
      comments: [],
    };
    if (!on.thread) item.threads.push(thread);
    const place = { path: thread.path, line: thread.line, pull_request_review_id: written.id };
    thread.comments.push({ ...this.#written(by, number, on.body), ...place, created_at: now });
    return thread.comments.at(-1);
  }

  merge(number: number, { sha, merge_method: method }: Json = {}): Json {
    const item = this.item(number);
    const { head, mergeable } = this.#fullPull(item);
    if (!mergeable || item.pull.draft) refuse(405, "Pull Request is not mergeable");
    if (sha && sha !== head.sha) refuse(409, "Head branch was modified. Review and try the merge again.");
    item.pull.ends = this.#ends(item);
    item.pull.merged = { merged_at: this.#now(), merge_commit_sha: this.git.merge(item.pull.base, head.sha, method) };
    item.fields.state = "closed";
    return { merged: true, sha: item.pull.merged.merge_commit_sha, message: "Pull Request successfully merged" };
  }

  routes(): Routes {
    const pull = (number: number): Json => (this.item(number).pull ? this.item(number) : refuse(404));
    const sorted = (items: Json[], sort = "created"): Json[] =>
      items.toSorted((left, right) => right.fields[`${sort}_at`].localeCompare(left.fields[`${sort}_at`]));
    return {
      "GET /user": () => ({ login: "dev", private_gists: 0 }),
      "GET ~": () => ({ ...REPOSITORY, default_branch: "main", html_url: WEB, allow_rebase_merge: false }),
      "GET ~/collaborators/{username}/permission": ({ username }) => ({ permission: ROLES[username] ?? refuse(404) }),
      "GET ~/commits/{ref}": ({ ref }) => ({
        sha: this.git.commitOf(ref) ?? refuse(422, `No commit found for SHA: ${ref}`),
      }),
      "GET ~/contents/{path}": ({ path, ref }) => {
        const names = this.git.list(ref, path);
        return names.length > 0 ? names.map((name) => ({ name })) : refuse(404);
      },
      "GET ~/releases/latest": () => refuse(404),
      "GET ~/labels": () => new Paged([...this.labels].map((name) => ({ name }))),

      "GET ~/issues": ({ state, sort, labels, assignee, creator }) => {
        const found = this.#matching(state, { labels: labels?.split(","), assignee, createdBy: creator });
        return new Paged(sorted(found, sort).map((item) => this.#issue(item)));
      },
      "POST ~/issues": (_, body) => this.#issue(this.open("dev", body)),
      "GET ~/issues/{issue_number}": ({ issue_number: number }) => this.#issue(this.item(number)),
      "GET ~/issues/{issue_number}/comments": ({ issue_number: number }) => new Paged(this.item(number).comments),
      "POST ~/issues/{issue_number}/comments": ({ issue_number: number }, { body }) =>
        this.comment("dev", number, body),
      "GET ~/issues/{issue_number}/timeline": ({ issue_number: number }) => {
        const sources = this.items.filter(({ fields }) => new RegExp(`#${number}\\b`).test(fields.body));
        return new Paged(sources.map((item) => ({ event: "cross-referenced", source: { issue: this.#issue(item) } })));
      },

      "GET ~/pulls": ({ state, head, sort }) => {
        const found = this.#pulls(state).filter((item) => !head || head === `dev:${item.pull.branch}`);
        return new Paged(sorted(found, sort).map((item) => this.#pull(item)));
      },
      "POST ~/pulls": (_, { head, ...rest }) =>
        this.#fullPull(this.openPull("dev", { ...rest, branch: head.replace(/^dev:/, "") })),
      "GET ~/pulls/{pull_number}": ({ pull_number: number }) => this.#fullPull(pull(number)),
      "PATCH ~/pulls/{pull_number}": ({ pull_number: number }, { base, ...fields }) => {
        Object.assign(pull(number).fields, fields, { updated_at: this.#now() });
        if (base) pull(number).pull.base = base;
        return this.#fullPull(pull(number));
      },
      "PUT ~/pulls/{pull_number}/merge": ({ pull_number: number }, body) => this.merge(number, body),
      "GET ~/pulls/{pull_number}/reviews": ({ pull_number: number }) => new Paged(pull(number).reviews),
      "GET ~/pulls/{pull_number}/comments": ({ pull_number: number }) =>
        new Paged(pull(number).threads.flatMap(({ comments }) => comments)),
      "POST ~/pulls/{pull_number}/comments/{comment_id}/replies": (
        { pull_number: number, comment_id: id },
        { body },
      ) => {
        const thread = pull(number).threads.find(({ comments }) => comments[0].id === id) ?? refuse(404);
        return this.review("dev", number, "COMMENTED", "", { thread, body });
      },
    };
  }

  graphRoot(): Json {
    const over = (items: Json[]) => (paging: Json) => this.server.connection(items, paging);
    const threadOf = (id: string): Json => this.items.flatMap(({ threads }) => threads).find((each) => each.id === id);
    const asComment = ({
      id,
      body,
      html_url: url,
      created_at: createdAt,
      user,
      pull_request_review_id: review,
    }: Json): Json => {
      const { state } = this.items.flatMap(({ reviews }) => reviews).find((each) => each.id === review);
      const author = user && { __typename: "User", login: user.login };
      return {
        fullDatabaseId: String(id),
        body,
        url,
        createdAt,
        author,
        state: state === "PENDING" ? state : "SUBMITTED",
      };
    };
    const asThread = (thread: Json): Json => ({
      ...thread,
      __typename: "PullRequestReviewThread",
      comments: over(thread.comments.map(asComment)),
    });
    const issues = (filter: Json): Json => ({
      totalCount: this.#matching("open", filter).filter(({ pull }) => !pull).length,
    });
    const setDraft =
      (draft: boolean) =>
      ({ input }: Json) =>
        Object.assign(this.items.find(({ fields }) => fields.node_id === input.pullRequestId).pull, { draft });
    return {
      repository: () => ({
        labels: over([...this.labels].map((name) => ({ name, issues: issues({ labels: [name] }) }))),
        issues: ({ filterBy }) => issues(filterBy),
        pullRequests: { totalCount: this.#pulls("open").length },
        pullRequest: ({ number }) => ({ reviewThreads: over(this.item(number).threads.map(asThread)) }),
      }),
      node: ({ id }) => asThread(threadOf(id)),
      resolveReviewThread: ({ input }) => ({ thread: Object.assign(threadOf(input.threadId), { isResolved: true }) }),
      convertPullRequestToDraft: setDraft(true),
      markPullRequestReadyForReview: setDraft(false),
    };
  }

  /** Each is later than the last, which gives lists one order. */
  #now(): string {
    this.#lastTime = Math.max(Date.now(), this.#lastTime + 1);
    return new Date(this.#lastTime).toISOString();
  }

  #written(by: string | undefined, number: number, body: string): Json {
    const { fields } = this.item(number);
    fields.updated_at = this.#now();
    return { id: ++this.#lastId, user: userOf(by), body, html_url: `${fields.html_url}#${this.#lastId}` };
  }

  #matching(state = "open", { labels = [], assignee, createdBy }: Json = {}): Json[] {
    return this.items.filter(
      ({ fields }) =>
        [fields.state, "all"].includes(state) &&
        labels.every((label) => fields.labels.some(({ name }) => name === label)) &&
        (!assignee || fields.assignees[0]?.login === assignee) &&
        (!createdBy || fields.user?.login === createdBy),
    );
  }

  #pulls(state?: string): Json[] {
    return this.#matching(state).filter(({ pull }) => pull);
  }

  #issue({ fields, pull, comments }: Json): Json {
    return {
      ...fields,
      comments: comments.length,
      pull_request: pull && { merged_at: pull.merged?.merged_at ?? null },
    };
  }

  #ends({ pull }: Json): { head: string; base: string } {
    return pull.ends ?? { head: this.git.headOf(pull.branch), base: this.git.headOf(pull.base) };
  }

  #pull(item: Json): Json {
    const { fields, pull } = item;
    const { head, base } = this.#ends(item);
    return {
      ...{ ...fields, draft: pull.draft, requested_reviewers: pull.reviewers.map(userOf) },
      ...{ merge_commit_sha: "f".repeat(40), ...pull.merged },
      head: { ref: pull.branch, sha: head, repo: pull.from },
      base: { ref: pull.base, sha: base, repo: REPOSITORY },
    };
  }

  #fullPull(item: Json): Json {
    const pull = this.#pull(item);
    const ends = [pull.base.sha, pull.head.sha];
    if (!this.#comparisons.has(`${ends}`))
      this.#comparisons.set(`${ends}`, { files: this.git.diff(...ends), conflicts: this.git.conflicts(...ends) });
    const { files, conflicts } = this.#comparisons.get(`${ends}`);
    const sum = (key: string): number => files.reduce((total, file) => total + file[key], 0);
    const state = pull.state === "open" ? (conflicts ? "dirty" : "clean") : "unknown";
    return {
      ...{
        ...pull,
        merged: Boolean(pull.merged_at),
        mergeable: state === "unknown" ? null : !conflicts,
        mergeable_state: state,
      },
      ...{ changed_files: files.length, additions: sum("added"), deletions: sum("removed") },
    };
  }
}
