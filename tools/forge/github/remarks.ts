// GitHub numbers comments, reviews and comments on lines apart, so a remark's id starts with its kind.
import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, Remark } from "../api/forge.ts";
import { type Client, login, optionalText, pageInfo } from "./client.ts";

const LINE = "line-";
const VERDICTS: Record<string, Remark["verdict"]> = { APPROVED: "approved", CHANGES_REQUESTED: "changesRequested" };

const lineNumber = z.number().nullish();
const written = z.object({ id: z.number(), user: login, body: text, html_url: optionalText });
const comment = written.extend({ created_at: time });
const review = written.extend({ state: z.string(), submitted_at: time.nullish(), commit_id: optionalText });
const lineComment = comment.extend({
  pull_request_review_id: z.number().nullish(),
  path: z.string(),
  line: lineNumber,
  original_line: lineNumber,
});

const COMMENTS = `pageInfo { hasNextPage endCursor }
  nodes { fullDatabaseId state body url createdAt author { __typename login } }`;
const THREADS = `query($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes { id isResolved path line originalLine comments(first: 50) { ${COMMENTS} } }
  } } }
}`;
const MORE_COMMENTS = `query($id: ID!, $cursor: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $cursor) { ${COMMENTS} } } }
}`;
const RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }";

/** REST ends an app's login with `[bot]`, and GraphQL does not. */
const author = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((who) => (who ? `${who.login}${who.__typename === "Bot" ? "[bot]" : ""}` : "ghost"));
const comments = z.object({
  pageInfo,
  nodes: z.array(
    z.object({ fullDatabaseId: z.string(), state: text, body: text, url: z.string(), createdAt: time, author }),
  ),
});
const thread = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: lineNumber,
  originalLine: lineNumber,
  comments,
});
const threadPage = z.object({ pageInfo, nodes: z.array(thread) });
const threads = z
  .object({ repository: z.object({ pullRequest: z.object({ reviewThreads: threadPage }) }) })
  .transform((data) => data.repository.pullRequest.reviewThreads);
const moreComments = z.object({ node: z.object({ comments }) }).transform((data) => data.node.comments);

export function remarksOn(client: Client): Pick<Forge, "remarks" | "threads" | "comment" | "reply" | "resolve"> {
  const { owner, name } = client;
  return {
    async remarks({ kind, number }) {
      const [plain, reviewed] = await Promise.all([
        client.list("GET issues/{number}/comments", { number }, comment),
        kind === "pull" ? reviewRemarks(client, number) : [],
      ]);
      const all = [...plain.map((each) => remarkOf("comment-", each, each.created_at)), ...reviewed];
      return all.sort((left, right) => left.at - right.at);
    },

    async threads(number) {
      const found = [];
      for (const each of await client.nodes((cursor) =>
        client.graph(THREADS, { owner, name, number, cursor }, threads),
      )) {
        const { id, isResolved, path } = each;
        const line = each.line ?? each.originalLine ?? undefined;
        const all = await client.nodes(async (cursor) =>
          cursor ? client.graph(MORE_COMMENTS, { id, cursor }, moreComments) : each.comments,
        );
        const remarks = all
          .filter(({ state }) => state !== "PENDING")
          .map(({ fullDatabaseId, author, body, url, createdAt: at }) => {
            return { id: LINE + fullDatabaseId, author, body, at, url, path, line };
          });
        if (remarks.length > 0) found.push({ id, isResolved, path, line, remarks });
      }
      return found;
    },

    async comment({ number }, body) {
      return `comment-${(await client.call("POST issues/{number}/comments", { number, data: { body } }, written)).id}`;
    },

    async reply(number, { remarks }, body) {
      const fields = { number, first: remarks[0]?.id.slice(LINE.length), data: { body } };
      return LINE + (await client.call("POST pulls/{number}/comments/{first}/replies", fields, written)).id;
    },

    async resolve(_number, { id }) {
      await client.graph(RESOLVE, { id }, z.unknown());
    },
  };
}

async function reviewRemarks(client: Client, number: number): Promise<Remark[]> {
  const [reviews, onLines] = await Promise.all([
    client.list("GET pulls/{number}/reviews", { number }, review),
    client.list("GET pulls/{number}/comments", { number }, lineComment),
  ]);
  const drafts = new Set(reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id));
  // GitHub wraps each reply in an empty review. As a remark, that would wake a session with its own reply.
  const said = reviews.filter(({ id, state, body }) => !drafts.has(id) && (state !== "COMMENTED" || body));
  return [
    ...said.map((each) => ({
      ...remarkOf("review-", each, each.submitted_at ?? 0),
      verdict: VERDICTS[each.state] ?? "commented",
      commit: each.commit_id,
    })),
    ...onLines
      .filter((each) => !drafts.has(each.pull_request_review_id ?? 0))
      .map((each) => ({
        ...remarkOf(LINE, each, each.created_at),
        path: each.path,
        line: each.line ?? each.original_line ?? undefined,
      })),
  ];
}

function remarkOf(kind: string, { id, user, body, html_url: url }: z.infer<typeof written>, at: number): Remark {
  return { id: kind + id, author: user, body, at, url };
}
