import { resolve } from "node:path";
import { PLAN_QUESTION } from "../../../protocol/content/plan-choice.ts";
import { oneLine } from "../../../protocol/text.ts";
import { ANY_NUMBER, defineCommand, EXIT, type FlagValues, UsageError } from "../../args/command.ts";
import { CLIENT_NAME, withHearth } from "../../args/connection.ts";
import { promptSettings, sessionSettings, TURN_FLAGS, turnEnv } from "../../args/turn-flags.ts";
import { costText } from "../../display/cost.ts";
import { shortId, usageLine } from "../../display/format.ts";
import { denialLine, fetchUnseen, unseenLine } from "../../display/outcomes.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Hearth, SendOptions, Session } from "../../sdk/index.ts";
import { Narrator } from "../io/narrator.ts";
import { complain, errorStyle, hasTerminal, note, print, printJson } from "../io/output.ts";
import { readStdin } from "../io/stdin.ts";
import { expandCommand } from "../steps/expand-command.ts";
import { sessionFromFlags } from "../steps/open-session.ts";
import { cancelOnInterrupt, EXIT_OF_STATUS } from "../steps/turn-end.ts";

export const RUN_FLAGS = {
  ...TURN_FLAGS,
  image: { value: "FILE", repeats: true, about: "Attach an image; give it again for more" },
  detach: { short: "d", about: "Print the session's id and leave the turn running" },
  steer: { about: "If a turn is under way, join it at its next step instead of queueing" },
  "output-schema": { value: "FILE", about: "Print only a JSON value that fits this JSON Schema" },
  json: { about: "Print the turn's events as JSON lines" },
} as const;

type Flags = FlagValues<typeof RUN_FLAGS> & Pick<SendOptions, "images" | "outputSchema">;

export const command = defineCommand({
  usage: "hearth [run] [FLAGS] PROMPT...",
  details: "The reply goes to stdout and all else to stderr. Piped input is the prompt, or is added to it.",
  example: 'npm test 2>&1 | hearth "why does this fail?"',
  flags: RUN_FLAGS,
  words: [0, ANY_NUMBER],
  run: runPrompt,
});

export async function runPrompt(words: string[], flags: FlagValues<typeof RUN_FLAGS>): Promise<number> {
  sessionSettings(flags);
  if (flags.steer && !flags.continue && flags.session === undefined)
    throw new UsageError("--steer needs a session to join. Add -c, or -s ID.");
  const env = turnEnv(flags);
  const schemaFile = flags["output-schema"];
  const outputSchema =
    schemaFile === undefined ? undefined : await (await import("../../args/schema-file.ts")).readSchemaFile(schemaFile);
  const typed = words.join(" ").trim();
  const piped = (await readStdin(typed !== "")).trimEnd();
  const withPiped = (first: string): string => [first, piped].filter((part) => part.trim()).join("\n\n");
  const text = withPiped(typed);
  if (!text && hasTerminal() && !flags.detach && !flags.json && !flags.image && !outputSchema) {
    return (await import("../../tui/main.ts")).runChat(flags, (hearth) => sessionFromFlags(hearth, flags));
  }
  if (!text) throw new UsageError("There is no prompt. Give it as an argument or on stdin.");

  const images = flags.image?.map((await import("../../args/image-file.ts")).readImageFile);

  const approver = hasTerminal() && !flags.detach;
  return withHearth(
    async (hearth) => {
      const session = await sessionFromFlags(hearth, flags);
      if (hearth.info.role === "user") {
        const unseen = await fetchUnseen(hearth, resolve(flags.cwd ?? "."));
        if (unseen.length > 0) note(errorStyle.yellow(unseenLine(unseen)));
      }
      const prompt = await expandCommand(hearth, session, words, !flags.continue && flags.session === undefined);
      return (flags.detach ? detach : follow)(hearth, session, withPiped(prompt), { ...flags, images, outputSchema });
    },
    { env, approver },
  );
}

function promptOptions({
  steer,
  yolo,
  thinking,
  images,
  outputSchema,
}: Flags): Pick<SendOptions, "delivery" | "settings" | "images" | "outputSchema"> {
  return {
    images,
    outputSchema,
    delivery: steer ? "steer" : "queue",
    settings: promptSettings({ yolo, thinking }),
  };
}

async function detach(hearth: Hearth, { id: sessionId }: Session, text: string, flags: Flags): Promise<number> {
  const { turnId } = await hearth.call("session/prompt", {
    sessionId,
    text,
    unattended: "wait",
    ...promptOptions(flags),
  });
  if (flags.json) printJson({ sessionId, turnId });
  else print(sessionId);
  note(errorStyle.dim(`Running. Follow it with: hearth attach ${shortId(sessionId)}`));
  return EXIT.done;
}

async function follow(hearth: Hearth, session: Session, text: string, flags: Flags): Promise<number> {
  const [{ settings }, { state }] = await Promise.all([
    hearth.call("config/get", { sessionId: session.id }),
    session.info(),
  ]);
  const streams = process.stdout.isTTY === true && !flags.json && !flags.outputSchema;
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
    ...promptOptions(flags),
    // A person who closes the terminal can still answer from another.
    unattended: hasTerminal() ? "wait" : "deny",
    signal,
    onEvent: (event) => (flags.json ? printJson(event) : narrator.event(event)),
    onDelta: (delta) => flags.json || narrator.delta(delta),
    onApproval: hasTerminal() ? ask : undefined,
  });

  const hasAnswer = result.status === "completed" || result.status === "stopped";
  if (flags.outputSchema) {
    if (!flags.json && result.status === "completed") printJson(result.output);
  } else if (!streams && !flags.json && hasAnswer && result.text.trim()) print(printable(result.text.trimEnd()));
  if (signal.aborted && result.status === "cancelled") complain("Cancelled.");
  else if (result.reason) complain(result.reason);
  const spent = `${usageLine(result.usage)} · ${costText(result.cost)}`;
  if (!flags.json) narrator.line(errorStyle.dim(`${spent} · session ${shortId(session.id)}`));
  if (result.denials) narrator.line(errorStyle.yellow(denialLine(result.denials)));
  await mentionJobs(hearth, session.id);
  return EXIT_OF_STATUS[result.status];
}

async function mentionJobs(hearth: Hearth, sessionId: string): Promise<void> {
  // The turn's result stands even if the daemon has gone since.
  const { jobs } = await hearth.call("job/list", { sessionId }).catch(() => ({ jobs: [] }));
  for (const { job, command } of jobs.filter(({ status }) => status === "running")) {
    const shown = printableLine(oneLine(command, 60));
    note(errorStyle.yellow(`Still running: ${shown}. Stop it with: hearth jobs stop ${shortId(sessionId)}:${job}`));
  }
}
