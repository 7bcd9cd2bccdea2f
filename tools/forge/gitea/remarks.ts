// Comments and reviews. Gitea has no threads in its API: a thread is all that was said on one line.
import * as z from "zod";
import { listOf, text, time } from "../api/fields.ts";
import type { Forge, Remark, Thread } from "../api/forge.ts";
import { ForgeError } from "../api/forge-error.ts";
import { type Client, login, read, readPages } from "./client.ts";

const VERDICTS: Record<string, Remark["verdict"]> = {
  APPROVED: "approved",
  REQUEST_CHANGES: "changesRequested",
  COMMENT: "commented",
};

const Comment = z.object({ id: z.number(), user: login, body: text, created_at: time, html_url: text });
const LineComment = Comment.extend({
  pull_request_review_id: z.number(),
  path: text,
  /** The line of the new text, or 0 if the comment is on the old one. */
  position: z.number().default(0),
  original_position: z.number().default(0),
  resolver: login,
});
const Review = z.object({
  id: z.number(),
  user: login,
  state: z.string(),
  body: text,
  commit_id: text,
  dismissed: z.boolean().default(false),
  comments_count: z.number().optional(),
  submitted_at: time,
  html_url: text,
});
type LineComment = z.infer<typeof LineComment>;
type Review = z.infer<typeof Review>;

/** Oldest first, with requests for a review and the token's own unsent review among them. */
export async function reviewsOf({ api, at }: Client, number: number): Promise<Review[]> {
  const { items } = await readPages(listOf(Review), (paging) => api.repos.repoListPullReviews(...at, number, paging));
  return items.sort((one, other) => one.submitted_at - other.submitted_at || one.id - other.id);
}

export function remarksOn(client: Client): Pick<Forge, "remarks" | "threads" | "comment" | "reply" | "resolve"> {
  const { api, at } = client;
  const commentsOf = (number: number, review: number): Promise<LineComment[]> =>
    read(listOf(LineComment), api.repos.repoGetPullReviewComments(...at, number, review));
  const lineCommentsOf = async (number: number, reviews: Review[]): Promise<LineComment[]> => {
    const sent = reviews.filter((review) => VERDICTS[review.state] && review.comments_count !== 0);
    const lists = await Promise.all(sent.map(({ id }) => commentsOf(number, id)));
    return lists.flat().sort((one, other) => one.id - other.id);
  };

  return {
    async remarks({ kind, number }) {
      // This list has no pages.
      const comments = await read(listOf(Comment), api.repos.issueGetComments(...at, number));
      const reviews = kind === "pull" ? await reviewsOf(client, number) : [];
      const onLines = await lineCommentsOf(number, reviews);
      const remarks = [...comments.map(remarkOf), ...reviews.flatMap(verdictOf), ...onLines.map(lineRemarkOf)];
      return remarks.sort((one, other) => one.at - other.at);
    },
    async threads(number) {
      const lines = new Map<string, [LineComment, ...LineComment[]]>();
      for (const comment of await lineCommentsOf(number, await reviewsOf(client, number))) {
        const place = `${comment.position} ${comment.original_position} ${comment.path}`;
        const earlier = lines.get(place);
        lines.set(place, earlier ? [...earlier, comment] : [comment]);
      }
      const needsMe = [...lines.values()].some((comments) => comments[0].resolver && comments.length > 1);
      const me = needsMe ? await client.me() : undefined;
      return [...lines.values()].map((comments) => threadOf(comments, me));
    },
    async comment({ number }, body) {
      return remarkOf(await read(Comment, api.repos.issueCreateComment(...at, number, { body }))).id;
    },
    async reply(number, thread, body) {
      const reviews = await reviewsOf(client, number);
      const me = await client.me();
      const unsent = reviews.find(({ state, user }) => state === "PENDING" && user === me);
      if (unsent)
        throw new ForgeError(
          "refused",
          "On Gitea a reply would also publish the review that you have begun on this pull request. Send or delete that first.",
        );
      const first = (await lineCommentsOf(number, reviews)).find((comment) => remarkOf(comment).id === thread.id);
      if (!first) throw new ForgeError("notFound", `Pull request ${number} no longer has the thread ${thread.id}.`);
      const comments = [
        { path: first.path, new_position: first.position, old_position: first.original_position, body },
      ];
      const review = await read(Review, api.repos.repoCreatePullReview(...at, number, { event: "COMMENT", comments }));
      const [posted] = await commentsOf(number, review.id).catch(() => []);
      if (!posted) throw new ForgeError("unsure", "Gitea took the reply, but does not show it.");
      return remarkOf(posted).id;
    },
    async resolve(_number, thread) {
      const where = thread.remarks[0]?.url ?? "the pull request's page";
      throw new ForgeError(
        "unsupported",
        `Gitea's API cannot resolve a thread. Reply to it, or resolve it at ${where}.`,
      );
    },
  };
}

/** Comments on lines share their numbers with the others. Reviews have their own. */
function remarkOf({ id, user, body, created_at: at, html_url: url }: z.infer<typeof Comment>): Remark {
  return { id: String(id), author: user, body, at, url };
}

function lineRemarkOf(comment: LineComment): Remark {
  return { ...remarkOf(comment), path: comment.path, line: comment.position || comment.original_position || undefined };
}

function verdictOf(review: Review): Remark[] {
  const verdict = VERDICTS[review.state];
  // A lone comment on a line comes in a review that says nothing.
  if (!verdict || (verdict === "commented" && !review.body)) return [];
  const remark = remarkOf({ ...review, created_at: review.submitted_at });
  const commit = review.commit_id || undefined;
  return [{ ...remark, id: `review-${review.id}`, verdict: review.dismissed ? "commented" : verdict, commit }];
}

/** Each review's first comment on a line is resolved by itself. A reply through the API is such a review too. */
function threadOf(comments: [LineComment, ...LineComment[]], me: string | undefined): Thread {
  const [first] = comments;
  const openers = comments.filter(
    (comment) => comment === comments.find((other) => other.pull_request_review_id === comment.pull_request_review_id),
  );
  const isResolved = openers.every((comment) => comment.resolver || (comment !== first && comment.user === me));
  const { id, path, line } = lineRemarkOf(first);
  return { id, isResolved, path, line, remarks: comments.map(lineRemarkOf) };
}
