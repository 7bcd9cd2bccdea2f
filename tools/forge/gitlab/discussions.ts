import * as z from "zod";
import { text, time } from "../api/fields.ts";
import type { Forge, Remark, Subject, Thread } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
import { allOf, type Client, login, read, withId } from "./client.ts";
import { withoutQuickActions } from "./quick-actions.ts";

const Note = z.object({
  id: z.number(),
  body: text,
  author: login,
  created_at: time,
  system: z.boolean(),
  resolvable: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  position: z
    .object({ new_path: text, old_path: text, new_line: z.number().nullish(), old_line: z.number().nullish() })
    .nullish(),
});
type Note = z.output<typeof Note>;
const Discussion = z.object({ id: z.string(), notes: z.array(Note) });
type Discussion = z.output<typeof Discussion>;
const Reviewer = z.object({ user: login, state: text, created_at: time.catch(0) });
type Reviewer = z.output<typeof Reviewer>;
/** Each push makes one. */
const Version = z.object({ head_commit_sha: text, created_at: time });
type Version = z.output<typeof Version>;
const Approvals = z.object({ approved_by: z.array(z.object({ user: login })).nullish() });

/** GitLab records a review only as a system note with these words, which it does not translate. */
const VERDICTS = new Map<string, Remark["verdict"]>([
  ["approved this merge request", "approved"],
  ["requested changes", "changesRequested"],
]);

function isVerdict({ system, body }: Note): boolean {
  return system && VERDICTS.has(body);
}

function remarkOf({ id, author, body, created_at: at, position }: Note): Remark {
  const place = position && {
    path: position.new_path || position.old_path,
    line: position.new_line ?? position.old_line ?? undefined,
  };
  return { id: String(id), author, body, at, ...place };
}

function threadsOf({ id, notes }: Discussion): Thread[] {
  const resolvable = notes.filter((note) => note.resolvable);
  if (resolvable.length === 0) return [];
  const remarks = notes.filter((note) => !note.system).map(remarkOf);
  return [
    {
      id,
      isResolved: resolvable.every((note) => note.resolved),
      path: remarks[0]?.path,
      line: remarks[0]?.line,
      remarks,
    },
  ];
}

function removes({ system, body }: Note, reviewer: string): boolean {
  return system && Boolean(body.split("removed review request for ")[1]?.split(/[ ,]+/).includes(`@${reviewer}`));
}

/**
 * The notes give the history, and the approvals and the reviewers' states say what still stands. GitLab writes a note
 * some time after the state, or never, so an id counts a person's reviews and stays the same when the note arrives.
 */
function reviewsOf(notes: Note[], approvers: string[], reviewers: Reviewer[], versions: Version[]): Remark[] {
  // GitLab does not say which commit a review is of, and a project may keep approvals after a push.
  const newestFirst = versions.toSorted((a, b) => b.created_at - a.created_at);
  const headAt = (at: number): string | undefined =>
    newestFirst.find((one) => one.created_at <= at)?.head_commit_sha || undefined;
  const events = notes.filter(isVerdict);
  const people = new Set([...events.map((note) => note.author), ...approvers, ...reviewers.map(({ user }) => user)]);
  return [...people].flatMap((author) => {
    const history = events
      .filter((note) => note.author === author)
      .map((note) => ({ verdict: VERDICTS.get(note.body), at: note.created_at, commit: headAt(note.created_at) }));
    const last = history.at(-1);
    const reviewer = reviewers.find(({ user }) => user === author);
    // A request for changes outlasts the call for another review, and one need not be a reviewer to make it. It ends
    // with an approval, or with the reviewer's removal.
    const isRemoved = !reviewer && notes.some((note) => note.created_at > (last?.at ?? 0) && removes(note, author));
    const wantsChanges =
      reviewer?.state === "requested_changes" ||
      (last?.verdict === "changesRequested" && !isRemoved && !approvers.includes(author));
    const standing = wantsChanges ? "changesRequested" : approvers.includes(author) ? "approved" : undefined;
    if (standing && standing !== last?.verdict)
      history.push({ verdict: standing, at: Math.max(last?.at ?? 0, reviewer?.created_at ?? 0), commit: undefined });
    return history.map(({ verdict, at, commit }, index): Remark => {
      return {
        id: `${verdict}-${author}-${index + 1}`,
        author,
        body: "",
        at,
        commit,
        verdict: standing ? verdict : "commented",
      };
    });
  });
}

export function discussions({
  api,
  path,
}: Client): Pick<Forge, "remarks" | "threads" | "comment" | "reply" | "resolve"> {
  const discussionsOf = ({ kind, number }: Subject): Promise<Discussion[]> =>
    allOf(Discussion, (paging) =>
      kind === "pull"
        ? api.MergeRequestDiscussions.all(path, number, paging)
        : api.IssueDiscussions.all(path, number, paging),
    );
  const idOf = async (note: Promise<unknown>): Promise<string> => String((await read(withId, note)).id);
  return {
    async remarks(subject) {
      const notes = (await discussionsOf(subject)).flatMap((one) => one.notes).sort((a, b) => a.id - b.id);
      const remarks = notes.filter((note) => !note.system).map(remarkOf);
      if (subject.kind === "pull") {
        // The states are read after the notes, so that a new review cannot look dismissed.
        const [approvals, reviewers, versions] = await Promise.all([
          read(Approvals, api.MergeRequestApprovals.showConfiguration(path, { mergerequestIId: subject.number })),
          // Before 15.3 GitLab has neither this route nor requests for changes.
          allOf(Reviewer, (paging) => api.MergeRequests.showReviewers(path, subject.number, paging)).catch(
            nothingIf("notFound"),
          ),
          notes.some(isVerdict)
            ? allOf(Version, (paging) => api.MergeRequests.allDiffVersions(path, subject.number, paging))
            : [],
        ]);
        remarks.push(
          ...reviewsOf(notes, approvals.approved_by?.map(({ user }) => user) ?? [], reviewers ?? [], versions),
        );
      }
      return remarks.sort((a, b) => a.at - b.at);
    },

    threads: async (number) => (await discussionsOf({ kind: "pull", number })).flatMap(threadsOf),

    async comment({ kind, number }, body) {
      const notes = kind === "pull" ? api.MergeRequestNotes : api.IssueNotes;
      return idOf(notes.create(path, number, withoutQuickActions(body)));
    },

    reply: async (number, thread, body) =>
      idOf(api.MergeRequestDiscussions.addNote(path, number, thread.id, withoutQuickActions(body))),

    async resolve(number, thread) {
      await api.MergeRequestDiscussions.resolve(path, number, thread.id, true);
    },
  };
}
