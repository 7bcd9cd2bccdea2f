import { resolve } from "node:path";
import { withAttachments } from "../../../protocol/content/attachments.ts";
import { PLAN_QUESTION } from "../../../protocol/content/plan-choice.ts";
import { announceWarmed } from "../../../protocol/warmed.ts";
import { ANY_NUMBER, defineCommand, type FlagValues, UsageError } from "../../args/command.ts";
import { CLIENT_NAME, withHearth } from "../../args/connection.ts";
import { goalOf } from "../../args/goal-flags.ts";
import { readResources } from "../../args/mcp-mentions.ts";
import { RUN_FLAGS } from "../../args/run-flags.ts";
import { promptSettings, sessionSettings, turnEnv } from "../../args/turn-flags.ts";
import { termsOf } from "../../args/turn-terms.ts";
import { costText } from "../../display/cost.ts";
import { shortId, usageLine } from "../../display/format.ts";
import { receiptLines } from "../../display/lasting.ts";
import { denialLine, fetchUnseen, unseenLine } from "../../display/outcomes.ts";
import { printable } from "../../display/printable.ts";
import type { Hearth, Params, SendOptions, Session } from "../../sdk/index.ts";
import { Narrator } from "../io/narrator.ts";
import { complain, errorStyle, hasTerminal, note, print, printJson } from "../io/output.ts";
import { readStdin } from "../io/stdin.ts";
import { expandCommand } from "../steps/expand-command.ts";
import { mentionLeftBehind } from "../steps/left-behind.ts";
import { mentionedFiles } from "../steps/mentioned-files.ts";
import { giveUpSession, sessionFromFlags } from "../steps/open-session.ts";
import { cancelOnInterrupt, EXIT_OF_STATUS, exitIfPaused } from "../steps/turn-end.ts";

/** Only `run` itself makes several attempts. */
const FLAGS = {
  ...RUN_FLAGS,
  model: { ...RUN_FLAGS.model, repeats: true },
  "best-of": { value: "N", about: "With --until: compare N attempts in worktrees; -m may name several models" },
} as const;

type Flags = FlagValues<typeof RUN_FLAGS>;
type Prompt = Omit<Params<"session/prompt">, "sessionId">;

export const command = defineCommand({
  usage: "hearth [run] [FLAGS] PROMPT...",
  details:
    "The reply goes to stdout and all else to stderr. Piped input is the prompt, or is added to it.\n" +
    "With --until it exits 0 only when the check has passed, and 3 when it gives up or needs you.\n" +
    "With --best-of it lands nothing, exits 0 if any attempt passed, and --json prints only the comparison.",
  example: 'npm test 2>&1 | hearth "why does this fail?"',
  flags: FLAGS,
  words: [0, ANY_NUMBER],
  async run(words, { model: models = [], "best-of": count, ...flags }) {
    if (count === undefined) return runPrompt(words, { ...flags, model: models.at(-1) });
    return (await import("../attempts/best-of.ts")).runBestOf(words, flags, count, models);
  },
});

export async function runPrompt(words: string[], flags: Flags): Promise<number> {
  sessionSettings(flags);
  if (flags.steer && !flags.continue && flags.session === undefined)
    throw new UsageError("--steer needs a session to join. Add -c, or -s ID.");
  const until = goalOf(flags);
  const terms = termsOf(flags);
  if (flags.steer && (until || terms))
    throw new UsageError("--steer joins a turn whose goal, rules and limits are already set. Leave it out to queue.");
  const env = turnEnv(flags);
  const schemaFile = flags["output-schema"];
  const outputSchema =
    schemaFile === undefined ? undefined : await (await import("../../args/schema-file.ts")).readSchemaFile(schemaFile);
  const typed = words.join(" ").trim();
  const piped = (await readStdin(typed !== "")).trimEnd();
  const withPiped = (first: string): string => [first, piped].filter((part) => part.trim()).join("\n\n");
  const text = withPiped(typed);
  if (!text && hasTerminal() && !flags.detach && !flags.json && !flags.image && !outputSchema && !until && !terms) {
    return (await import("../../tui/main.ts")).runChat(flags, (hearth) => sessionFromFlags(hearth, flags));
  }
  if (!text) throw new UsageError("There is no prompt. Give it as an argument or on stdin.");

  const images = flags.image?.map((await import("../../args/image-file.ts")).readImageFile);

  const approver = hasTerminal() && !flags.detach;
  return withHearth(
    async (hearth) => {
      const session = await sessionFromFlags(hearth, flags, { terms, task: text });
      if (hearth.info.role === "user") {
        const unseen = await fetchUnseen(hearth, resolve(flags.cwd ?? "."));
        if (unseen.length > 0) note(errorStyle.yellow(unseenLine(unseen)));
      }
      const expanded = await expandCommand(hearth, session, words, !flags.continue && flags.session === undefined);
      const resources = await readResources(hearth, async () => (await session.info()).cwd, words.join(" ")).catch(
        (error) => giveUpSession(hearth, session.id, flags, error),
      );
      const files = await mentionedFiles(hearth, typed, async () => ({
        cwd: (await session.info()).cwd,
        sessionId: session.id,
        permissions: terms?.permissions,
      }));
      const attached = withAttachments("", [...files, ...resources]);
      const prompt: Prompt = {
        text: withPiped(expanded.text) + attached.text,
        images: attached.images ? [...(images ?? []), ...attached.images] : images,
        gather: expanded.gather,
        outputSchema,
        until,
        delivery: flags.steer ? "steer" : "queue",
        settings: terms ? { ...promptSettings(flags), ...terms } : promptSettings(flags),
      };
      if (until) {
        const { mentionPause, mentionUnsavedKey } = await import("../steps/lasting-notes.ts");
        // An attached run hears of a pause from its turn.
        if (flags.detach || flags.json) await mentionPause(hearth);
        await mentionUnsavedKey(hearth, session.id);
      }
      const sent = flags.detach
        ? (await import("../steps/detach.ts")).detach(hearth, session, prompt, flags.json)
        : follow(hearth, session, prompt, flags).catch(exitIfPaused);
      return until ? sent.catch((error) => giveUpSession(hearth, session.id, flags, error)) : sent;
    },
    { env, approver },
  );
}

async function follow(hearth: Hearth, session: Session, { text, ...prompt }: Prompt, flags: Flags): Promise<number> {
  const [{ settings }, { state }] = await Promise.all([
    hearth.call("config/get", { sessionId: session.id }),
    session.info(),
  ]);
  const streams = process.stdout.isTTY === true && !flags.json && !prompt.outputSchema;
  const narrator = new Narrator({
    streams,
    thinking: flags.thinking ?? settings.showThinking,
    verbose: flags.verbose,
    askingAs: hasTerminal() ? CLIENT_NAME : undefined,
  });
  if (state !== "idle" && !flags.steer)
    note(errorStyle.dim(`Queued behind a turn that is ${state}. See: hearth attach ${shortId(session.id)}`));

  // A plan that goes to a file or a pipe has not been seen, so nobody could judge it yet.
  const ask: SendOptions["onApproval"] = async (approval, closed) =>
    approval.tool === PLAN_QUESTION && !streams
      ? "deny"
      : (await import("../io/ask.ts")).askAtTerminal(approval, closed);

  const signal = cancelOnInterrupt();
  const result = await session.send(text, {
    ...prompt,
    // A person who closes the terminal can still answer from another.
    unattended: hasTerminal() ? "wait" : "deny",
    signal,
    onEvent: (event) => (flags.json ? printJson(event) : narrator.event(event)),
    onDelta: (delta) => flags.json || narrator.delta(delta),
    onApproval: hasTerminal() ? ask : undefined,
  });

  const hasAnswer = result.status === "completed" || result.status === "stopped";
  if (prompt.outputSchema) {
    if (!flags.json && result.status === "completed") printJson(result.output);
  } else if (!streams && !flags.json && hasAnswer && result.text.trim()) print(printable(result.text.trimEnd()));
  if (signal.aborted && result.status === "cancelled") complain("Cancelled.");
  else if (result.reason) complain(result.reason);
  if (!flags.json) narrator.lines(receiptLines(result, errorStyle));
  const spent = `${usageLine(result.usage)} · ${costText(result.cost)}`;
  if (!flags.json) narrator.line(errorStyle.dim(`${spent} · session ${shortId(session.id)}`));
  if (result.denials) narrator.line(errorStyle.yellow(denialLine(result.denials)));
  await mentionLeftBehind(hearth, session.id);
  if (result.status === "completed") announceWarmed();
  return EXIT_OF_STATUS[result.status];
}
