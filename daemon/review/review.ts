import type { Review } from "../../protocol/content/review.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { codeBlock, middleCut } from "../../protocol/text.ts";
import { formatHunk } from "../../tools/changes/diff.ts";
import type { Journal, Writer } from "../../tools/changes/writer.ts";
import { refuseIfUnsaved } from "../../tools/files/unsaved.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Session } from "../store/sessions.ts";
import { newId } from "../store/sqlite/ids.ts";
import { requireNotReadOnly } from "../worktrees/create.ts";
import { type Actor, useOf } from "../worktrees/site.ts";
import { changesOf } from "./changes.ts";
import { type Compared, compareAll, findHunk, without } from "./hunks.ts";

const LONGEST_TOLD = 8000;
const LONGEST_QUOTE = 3000;

export async function review(services: OpServices, session: Session, actor: Actor): Promise<Review> {
  const { files, ...rest } = await changesOf(services, session, actor);
  const marks = services.store.events.ofType(session.id, "review.marked");
  const kept = new Map(marks.flatMap(({ hunkIds, isKept }) => hunkIds.map((id) => [id, isKept])));
  return {
    ...rest,
    cwd: session.cwd,
    files: (await compareAll(files)).map(({ path, change, added, removed, note, hunks }) => ({
      ...{ path, change, added, removed, note },
      hunks: hunks.map(({ hunkId, oldStart, newStart, body }) => ({
        ...{ hunkId, oldStart, newStart },
        lines: body.split("\n"),
        isKept: kept.get(hunkId) ?? false,
      })),
    })),
  };
}

export async function keep(
  services: OpServices,
  session: Session,
  { hunkIds: given, isKept }: ValidParams<"review/keep">,
  actor: Actor,
): Promise<void> {
  const files = await compareAll((await changesOf(services, session, actor)).files);
  const hunkIds = given.map((id) => findHunk(files, id).hunk.hunkId);
  await services.store.whenWritable();
  services.log.append(session.id, actor.caller.name, { type: "review.marked", hunkIds, isKept });
}

/** Takes hunks out of the files, as one change set of the session's. `requireQuiet` throws if anything else is at work there. */
export async function revert(
  services: OpServices & { writer: Writer },
  session: Session,
  hunkIds: string[],
  actor: Actor,
  requireQuiet: () => void,
): Promise<Result<"review/revert">> {
  const { store, log, writer } = services;
  requireNotReadOnly(actor, "a revert");
  requireQuiet();
  const { source, files: all } = await changesOf(services, session, actor);
  if (source === "landed")
    throw new HearthError("Conflict", "These changes have landed. Take them back with git revert.");
  const compared = await compareAll(all);
  const chosen = new Set(hunkIds.map((id) => findHunk(compared, id).hunk));
  const touched = compared
    .map((file) => ({ ...file, reverted: file.hunks.filter((hunk) => chosen.has(hunk)) }))
    .filter(({ reverted }) => reverted.length > 0);
  const changes = touched.flatMap(({ content, hunks, reverted }) =>
    content ? { ...content, before: content.after, after: without(content, hunks, reverted) } : [],
  );

  const revertId = newId();
  const files = touched.map(({ path }) => path);
  const diff = middleCut(diffText(touched.map((file) => ({ ...file, hunks: file.reverted }))), LONGEST_TOLD);
  const use = { ...useOf(services, session.cwd, actor), lead: { sessionId: session.id, turnId: revertId } };
  const journal: Journal = {
    confirm: requireQuiet,
    begin(entries) {
      const origin = { folder: session.cwd, ...use.lead, megabytes: use.settings.journalMegabytes };
      const record = store.journal.for(origin).begin(entries);
      const event = { type: "review.reverted", revertId, files, hunks: chosen.size, diff } as const;
      return { ...record, keep: () => void log.appendWith(record.keep, session.id, actor.caller.name, event) };
    },
  };
  try {
    const { host } = services.workspaces.open(use);
    for (const { place } of changes) await refuseIfUnsaved(place, host);
    await store.whenWritable();
    await store.journal.storeAhead(changes);
    await writer.commit(changes, journal);
  } catch (error) {
    throw error instanceof HearthError
      ? error
      : new HearthError("Conflict", `Nothing was reverted: ${messageOf(error)}`);
  }
  return { files };
}

/** The prompt that carries comments to the agent, each above the lines that it is about, since a chat folds long prompts. */
export async function commentPrompt(
  services: OpServices,
  session: Session,
  comments: ValidParams<"review/comment">["comments"],
  actor: Actor,
): Promise<string> {
  const files = await compareAll((await changesOf(services, session, actor)).files);
  const sections = comments.map(({ hunkId, text }) => {
    const { file, hunk } = findHunk(files, hunkId);
    const line =
      hunk.newStart +
      Math.max(
        0,
        hunk.body.split("\n", 10).findIndex((each) => !each.startsWith(" ")),
      );
    return `${file.path}:${line}: ${text.trim()}\n${codeBlock(middleCut(hunk.body, LONGEST_QUOTE), "diff")}`;
  });
  return ["I have reviewed your changes. Please see to these comments.", ...sections].join("\n\n");
}

export function diffText(files: Compared[]): string {
  return files
    .map(
      ({ path, change, note, hunks }) =>
        `${path} (${change})${note ? ` ${note}` : ""}\n${hunks.map(formatHunk).join("")}`,
    )
    .join("")
    .trimEnd();
}
