import { constants } from "node:os";
import { resolve } from "node:path";
import { plural } from "../../../protocol/text.ts";
import { defineCommand, EXIT, type FlagValues, UsageError } from "../../args/command.ts";
import { findSession, withHearth } from "../../args/connection.ts";
import { noChangesLine, type Paints, reviewLines, statLines } from "../../display/diff.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { PLAIN, styleFor } from "../../display/style.ts";
import type { Hearth, Params, Session } from "../../sdk/index.ts";
import { hasTerminal, note, print, printJson, warn } from "../io/output.ts";
import { findWorktreeSession } from "../steps/find-worktree.ts";

const FLAGS = {
  interactive: { short: "i", about: "Go through the hunks on the whole screen" },
  stat: { about: "List only the files, with their counts of lines" },
  keep: { value: "HUNK", repeats: true, about: "Mark a hunk as read and accepted" },
  revert: { value: "HUNK", repeats: true, about: "Take a hunk out of its file; `hearth undo` puts it back" },
  comment: { value: "HUNK=TEXT", repeats: true, about: "Comment on a hunk; all go to the agent as one prompt" },
  json: { about: "Print the changes, or what was done to them, as JSON" },
} as const;

type Flags = FlagValues<typeof FLAGS>;
type Comments = Params<"review/comment">["comments"];

export const command = defineCommand({
  usage: "hearth diff [ID]",
  details:
    "Shows what a session has changed, or what its worktree would land. Without an id, it takes the folder's latest " +
    "session, or else the project's only open worktree. HUNK is the id after @@, and each flag that takes one may be given again.",
  example: 'hearth diff 3fa8 --revert 9c1e07b2 --comment "41d0aa73=Name this constant"',
  flags: FLAGS,
  completes: ["sessions"],
  words: [0, 1],
  run([id], flags) {
    const acts = Boolean(flags.keep ?? flags.revert ?? flags.comment);
    if (flags.interactive && (acts || flags.stat || flags.json)) throw new UsageError("-i goes with no other flag.");
    if (flags.stat && (acts || flags.json)) throw new UsageError("--stat goes with no other flag.");
    if (flags.interactive && (!hasTerminal() || process.env.TERM === "dumb"))
      throw new UsageError("-i needs a full terminal. Without one, use --keep, --revert and --comment.");
    const comments = (flags.comment ?? []).map(readComment);
    return withHearth(async (hearth) => {
      const session = await findSession(hearth, id).catch(async (error: unknown) => {
        const { sessions } = await hearth.call("session/list", { cwd: resolve("."), inWorktree: true, limit: 1 });
        if (id !== undefined || sessions.length === 0) throw error;
        return findWorktreeSession(hearth, "diff");
      });
      if (!session) return EXIT.usage;
      if (flags.interactive) return interact(hearth, session);
      await (acts ? act(hearth, session.id, flags, comments) : show(hearth, session.id, flags));
      return EXIT.done;
    });
  },
});

function readComment(flag: string): Comments[number] {
  const [, hunkId, text] = /^([^=\s]+)=(.*\S.*)$/s.exec(flag) ?? [];
  if (!hunkId || !text) throw new UsageError('--comment takes a hunk and a text, as in --comment "9c1e07b2=Why this?"');
  return { hunkId, text };
}

async function show(hearth: Hearth, sessionId: string, { json, stat }: Flags): Promise<void> {
  const review = await hearth.call("review/get", { sessionId });
  if (json) return printJson(review);
  if (review.files.length === 0) note(noChangesLine(review));
  else print((stat ? statLines(review) : reviewLines(review, await paints(hearth, sessionId))).join("\n"));
  for (const line of review.notes) warn(line);
}

/** The highlighter is loaded only where its colours would show. */
async function paints(hearth: Hearth, sessionId: string): Promise<Paints> {
  if (styleFor(process.stdout).red("") === "") return { style: PLAIN };
  const { style, useTheme } = await import("../../tui/text/theme.ts");
  useTheme((await hearth.call("config/get", { sessionId })).settings.theme);
  return { style, tokenize: (await import("../../tui/text/highlight.ts")).tokenize };
}

/** Every id is looked up first, so that a slip in one leaves nothing half done. Comments go last: they start a turn. */
async function act(hearth: Hearth, sessionId: string, flags: Flags, typed: Comments): Promise<void> {
  const { files } = await hearth.call("review/get", { sessionId });
  const ids = files.flatMap(({ hunks }) => hunks.map(({ hunkId }) => hunkId));
  const find = (prefix: string): string => {
    const [found, other] = ids.includes(prefix) ? [prefix] : ids.filter((id) => prefix && id.startsWith(prefix));
    if (found && !other) return found;
    const fault = found ? `Several hunks start with "${prefix}"` : `There is no hunk "${prefix}"`;
    throw new Error(`${fault}, so nothing was done. To see them: hearth diff ${shortId(sessionId)}`);
  };
  const [kept, reverted] = [[...new Set(flags.keep?.map(find))], [...new Set(flags.revert?.map(find))]];
  const comments = typed.map(({ hunkId, text }) => ({ hunkId: find(hunkId), text }));
  const torn = reverted.find((id) => kept.includes(id) || comments.some(({ hunkId }) => hunkId === id));
  if (torn) throw new UsageError(`Hunk ${shortId(torn)} cannot be reverted and also be kept or commented on.`);

  const say = (text: string): unknown => flags.json || print(printableLine(text));
  if (kept.length > 0) {
    await hearth.call("review/keep", { sessionId, hunkIds: kept });
    say(`Kept ${plural(kept.length, "hunk")}.`);
  }
  if (reverted.length > 0) {
    const done = await hearth.call("review/revert", { sessionId, hunkIds: reverted });
    say(
      `Reverted ${plural(reverted.length, "hunk")} in ${done.files.join(", ")}. To take that back: hearth undo ${shortId(sessionId)}`,
    );
  }
  const sent =
    comments.length > 0
      ? await hearth.call("review/comment", { sessionId, id: crypto.randomUUID(), comments })
      : undefined;
  if (sent) say(sentLine(comments.length, sessionId));
  if (flags.json) printJson({ kept, reverted, turnId: sent?.turnId });
}

async function interact(hearth: Hearth, session: Session): Promise<number> {
  const review = await hearth.call("review/get", { sessionId: session.id });
  if (review.files.length === 0) {
    await show(hearth, session.id, {});
    return EXIT.done;
  }
  // Left to its default, a signal would end the process without restoring the terminal.
  for (const name of ["SIGTERM", "SIGHUP", "SIGQUIT"] as const)
    process.on(name, () => process.exit(128 + constants.signals[name]));
  await paints(hearth, session.id);
  const { runReview } = await import("../../tui/review/scene.ts");
  const exit = await runReview(hearth, session.id, { review, onSent: (count) => print(sentLine(count, session.id)) });
  return exit === "land" ? (await import("../steps/follow-landing.ts")).followLanding(session, {}) : EXIT.done;
}

function sentLine(count: number, sessionId: string): string {
  return `Sent ${plural(count, "comment")}. Follow the turn with: hearth attach ${shortId(sessionId)}`;
}
