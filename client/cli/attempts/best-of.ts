import { resolve } from "node:path";
import { withAttachments } from "../../../protocol/content/attachments.ts";
import { dollars } from "../../../protocol/content/money.ts";
import { isError } from "../../../protocol/errors.ts";
import { EXIT, type FlagValues, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { countFlag } from "../../args/count-flag.ts";
import { goalOf } from "../../args/goal-flags.ts";
import { readImageFile } from "../../args/image-file.ts";
import type { RUN_FLAGS } from "../../args/run-flags.ts";
import { promptSettings, sessionSettings, turnEnv } from "../../args/turn-flags.ts";
import { termsOf } from "../../args/turn-terms.ts";
import { shortId } from "../../display/format.ts";
import { goalLines } from "../../display/lasting.ts";
import { printable } from "../../display/printable.ts";
import type { Hearth, Params } from "../../sdk/index.ts";
import { complain, errorStyle, hasTerminal, note, print, printJson } from "../io/output.ts";
import { readStdin } from "../io/stdin.ts";
import { expandIn } from "../steps/expand-command.ts";
import { mentionPause, mentionUnsavedKey } from "../steps/lasting-notes.ts";
import { mentionedFiles } from "../steps/mentioned-files.ts";
import { requireModel } from "../steps/open-session.ts";
import { cancelOnInterrupt, exitIfPaused } from "../steps/turn-end.ts";
import { showComparison } from "./comparison.ts";
import { followAttempts } from "./progress.ts";

type Flags = FlagValues<typeof RUN_FLAGS>;

const FOR_ONE_SESSION = ["session", "continue", "steer", "output-schema", "thinking"] as const;

/** `hearth run --best-of`. Each of `typedModels` may be a list with commas. */
export async function runBestOf(
  words: string[],
  flags: Flags,
  typedCount: string,
  typedModels: string[],
): Promise<number> {
  const order = orderOf(flags, typedCount, typedModels);
  const terms = termsOf(flags);
  const env = turnEnv(flags);
  const hasWords = words.join("").trim() !== "";
  const piped = (await readStdin(hasWords)).trimEnd();
  if (!hasWords && !piped.trim()) throw new UsageError("There is no prompt. Give it as an argument or on stdin.");

  return withHearth(
    async (hearth) => {
      const { cwd, settings, models } = order;
      for (const model of new Set(models ?? [undefined]))
        await requireModel(hearth, { cwd, settings: { ...settings, model } }, terms);
      const expanded = await expandIn(hearth, cwd, words);
      if (expanded.gather)
        note("The command's !`…` and @files reach the attempts as text: each must run and read them itself.");
      const files = await mentionedFiles(hearth, words.join(" "), () => ({ cwd, permissions: terms?.permissions }));
      const attached = withAttachments([expanded.text, piped].filter((part) => part.trim()).join("\n\n"), files);
      const prompt = {
        ...attached,
        images: attached.images ? [...(order.images ?? []), ...attached.images] : order.images,
      };
      const signal = cancelOnInterrupt();
      const sessionIds = await start(hearth, {
        ...order,
        ...prompt,
        turnSettings: { ...promptSettings(flags), ...terms },
      });
      const [first = ""] = sessionIds;
      await showBudget(hearth, first, order.count);
      await mentionPause(hearth);
      await mentionUnsavedKey(hearth, first);
      if (flags.detach && !signal.aborted) {
        if (flags.json) printJson({ sessionIds });
        else print(sessionIds.join("\n"));
        note(errorStyle.dim(`Running. Compare them with: hearth attempts ${shortId(first)}`));
        return EXIT.done;
      }
      await followAttempts(hearth, sessionIds, signal, flags.verbose);
      const { attempts } = await showComparison(hearth, first, flags.json);
      if (!signal.aborted) return attempts.some(({ passed }) => passed) ? EXIT.done : EXIT.stopped;
      complain("Cancelled.");
      return EXIT.interrupted;
    },
    { env, approver: hasTerminal() && !flags.detach },
  ).catch(exitIfPaused);
}

function orderOf(flags: Flags, typedCount: string, typedModels: string[]): Omit<Params<"attempts/start">, "text"> {
  const count = countFlag("best-of", typedCount, 2) ?? 0;
  const stray = FOR_ONE_SESSION.find((flag) => flags[flag] !== undefined);
  if (stray) throw new UsageError(`--best-of starts several new sessions, so it cannot go with --${stray}.`);
  const until = goalOf(flags);
  if (!until) throw new UsageError("--best-of needs --until CMD, which tells the attempts that pass.");
  const models = typedModels.flatMap((list) => list.split(",")).map((model) => model.trim());
  if (models.includes("")) throw new UsageError("--model needs a name.");
  if (models.length > count) throw new UsageError(`${models.length} models need --best-of ${models.length} or more.`);
  return {
    cwd: resolve(flags.cwd ?? "."),
    images: flags.image?.map(readImageFile),
    until,
    count,
    models: models.length > 0 ? models : undefined,
    name: typeof flags.worktree === "string" ? flags.worktree : undefined,
    agent: flags.agent,
    settings: sessionSettings(flags),
  };
}

async function start(hearth: Hearth, order: Params<"attempts/start">): Promise<string[]> {
  try {
    const { sessionIds, notes } = await hearth.call("attempts/start", order);
    for (const line of notes) note(printable(line));
    return sessionIds;
  } catch (error) {
    if (isError(error, "MethodNotFound"))
      throw new Error("The daemon is of an earlier release, which has no --best-of. Try again once it is idle.");
    throw isError(error, "InvalidParams") ? new UsageError(error.message.replace(/^count:/, "--best-of:")) : error;
  }
}

/** Read from the log, since the daemon fills in the defaults. */
async function showBudget(hearth: Hearth, sessionId: string, count: number): Promise<void> {
  for await (const event of (await hearth.openSession(sessionId)).events()) {
    if (event.type !== "prompt.queued" || !event.until) continue;
    const shared = `${count} attempts share the ${dollars(event.until.budgetUsd)}.`;
    return note([...goalLines(event.until, errorStyle), shared].join("\n"));
  }
}
