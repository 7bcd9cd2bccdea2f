import { resolve } from "node:path";
import { dollars } from "../../../protocol/content/money.ts";
import { columns, oneLine, plural } from "../../../protocol/text.ts";
import { ANY_NUMBER, defineCommand, EXIT, type FlagValues, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { promptSettings, sessionSettings, TURN_FLAGS, turnEnv } from "../../args/turn-flags.ts";
import { TERM_FLAGS, termsOf } from "../../args/turn-terms.ts";
import { WATCH_FLAGS, watchRequest } from "../../args/watch-words.ts";
import { shortId } from "../../display/format.ts";
import { awaited, goalLines } from "../../display/lasting.ts";
import { printableLine } from "../../display/printable.ts";
import { clockTime } from "../../display/time.ts";
import type { Hearth, WatchInfo } from "../../sdk/index.ts";
import { errorStyle, note, print, printJson } from "../io/output.ts";
import { mentionPause, mentionUnsavedKey } from "../steps/lasting-notes.ts";
import { giveUpSession, sessionFromFlags } from "../steps/open-session.ts";

const { thinking: _thinking, verbose: _verbose, worktree: _worktree, ...SESSION_FLAGS } = TURN_FLAGS;
const FLAGS = {
  ...WATCH_FLAGS,
  ...SESSION_FLAGS,
  session: { ...TURN_FLAGS.session, about: "Prompt that session" },
  continue: { ...TURN_FLAGS.continue, about: "Prompt the folder's latest session" },
  ...TERM_FLAGS,
  json: { about: "Print JSON: the list as an array, or the one watch" },
} as const;

type Flags = FlagValues<typeof FLAGS>;

export const command = defineCommand({
  usage: "hearth watch [--json]\n       hearth watch add FLAGS PROMPT...\n       hearth watch remove ID",
  details:
    "A watch sends a session its prompt when something happens, and costs nothing until then. `add` takes one of " +
    "--in, --at, --cron, --file, --job, --pr and --ci, and makes a new session here unless -s or -c names one.",
  example: 'hearth watch add --cron "0 3 * * *" --worktree --until "npm test" -y "update the dependencies"',
  flags: FLAGS,
  completes: [["add", "list", "remove"]],
  words: [0, ANY_NUMBER],
  async run([verb = "list", ...words], flags) {
    if (verb === "add") return add(words, flags);
    if (verb !== "list" && verb !== "remove")
      throw new UsageError(`There is no verb "${verb}". For a prompt, use: hearth run PROMPT`);
    const stray = Object.keys(flags).find((flag) => flag !== "json");
    if (stray) throw new UsageError(`--${stray} goes with: hearth watch add`);
    const [watchId, ...more] = words;
    if (verb === "list" && watchId === undefined) return withHearth((hearth) => list(hearth, flags.json));
    if (verb === "list" || !watchId || more.length > 0)
      throw new UsageError("`remove` takes the id of one watch, and `list` takes nothing.");
    const removed = await withHearth((hearth) => hearth.call("watch/remove", { watchId }));
    if (flags.json) printJson(removed);
    note(`Removed watch ${shortId(removed.watchId)}.`);
    return EXIT.done;
  },
});

async function list(hearth: Hearth, json: boolean | undefined): Promise<number> {
  const { watches } = await hearth.call("watch/list", {});
  if (json) printJson(watches);
  else if (watches.length === 0) note("There are no watches. `hearth help watch` says how to add one.");
  else print(columns([["ID", "SESSION", "WAITS FOR", "FIRED", "SPENT", "EXPIRES", "PROMPT"], ...watches.map(rowOf)]));
  for (const { watchId, problem } of json ? [] : watches)
    if (problem) note(errorStyle.yellow(`${shortId(watchId)} is paused. ${printableLine(problem)}`));
  await mentionPause(hearth);
  return EXIT.done;
}

function rowOf(watch: WatchInfo): string[] {
  return [
    shortId(watch.watchId),
    shortId(watch.sessionId),
    awaited(watch),
    `${watch.firings} of ${watch.maxFirings}`,
    `${dollars(watch.spentUsd)} of ${dollars(watch.budgetUsd)}`,
    clockTime(watch.expiresAt, Date.now()),
    printableLine(oneLine(watch.text, 60)),
  ];
}

async function add(words: string[], flags: Flags): Promise<number> {
  const request = watchRequest(words, flags, resolve(flags.cwd ?? "."));
  const isNew = flags.session === undefined && !flags.continue;
  if ("job" in request.on && isNew) throw new UsageError("A job belongs to a session. Add -c, or -s ID.");
  // Here --worktree is for each firing, and not for the session that holds the watch.
  const sessionFlags = { ...flags, worktree: false };
  sessionSettings(sessionFlags);
  const terms = termsOf(flags);
  const settings = { ...promptSettings(flags), ...terms };
  return withHearth(
    async (hearth) => {
      const { id: sessionId } = await sessionFromFlags(hearth, sessionFlags, { terms });
      const watch = await hearth
        .call("watch/add", { ...request, sessionId, settings })
        .catch((error) => giveUpSession(hearth, sessionId, sessionFlags, error));
      if (flags.json) printJson(watch);
      else print(watch.watchId);
      note([...termLines(watch), ...(watch.notes ?? []).map(printableLine)].join("\n"));
      await mentionPause(hearth);
      await mentionUnsavedKey(hearth, sessionId);
      return EXIT.done;
    },
    { env: turnEnv(flags) },
  );
}

function termLines(watch: WatchInfo): string[] {
  const { watchId, sessionId, maxFirings, budgetUsd, expiresAt, until } = watch;
  const limits = `At most ${plural(maxFirings, "firing")} and ${dollars(budgetUsd)}`;
  return [
    `Session ${shortId(sessionId)} waits for ${awaited(watch)}.`,
    ...(until ? goalLines(until, errorStyle) : []),
    `${limits}; expires ${clockTime(expiresAt, Date.now())}. End it with: hearth watch remove ${shortId(watchId)}`,
  ];
}
