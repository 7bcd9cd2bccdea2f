import { isError } from "../../../protocol/errors.ts";
import { defineCommand, EXIT, type FlagValues } from "../../args/command.ts";
import { findSession, withHearth } from "../../args/connection.ts";
import { TURN_FLAGS } from "../../args/turn-flags.ts";
import { liftPause, PausedError, pauseLifter } from "../../core/paused-turn.ts";
import { applyEvent } from "../../core/view/reducer.ts";
import type { Change } from "../../core/view/view.ts";
import { receiptLines } from "../../display/lasting.ts";
import { denialLine } from "../../display/outcomes.ts";
import { printable, printableLine } from "../../display/printable.ts";
import type { Hearth, Session, SessionEvent } from "../../sdk/index.ts";
import { Narrator } from "../io/narrator.ts";
import { errorStyle, hasTerminal, printJson, warn } from "../io/output.ts";
import { EXIT_OF_STATUS, exitIfPaused, exitOfLanding } from "../steps/turn-end.ts";

const FLAGS = {
  follow: { short: "f", about: "With no terminal, stay when the session falls idle" },
  json: { about: "Print events as JSON lines" },
  thinking: TURN_FLAGS.thinking,
  verbose: TURN_FLAGS.verbose,
} as const;

const MAY_END_WORK: readonly SessionEvent["type"][] = ["turn.ended", "session.updated", "landing.ended"];

export const command = defineCommand({
  usage: "hearth attach [ID]",
  details:
    "Without an id, it takes the folder's latest. On a terminal this is a chat. Otherwise it prints the session so " +
    "far, follows it until it is idle, and exits with the code of its last turn or landing. Leaving does not stop the turn.",
  example: 'hearth attach "$(hearth run -d "update the docs")"',
  flags: FLAGS,
  completes: ["sessions"],
  words: [0, 1],
  async run([id], flags) {
    if (flags.json || !hasTerminal())
      return withHearth(async (hearth) => follow(hearth, await findSession(hearth, id), flags)).catch(exitIfPaused);
    return (await import("../../tui/main.ts")).runChat(flags, (hearth) => findSession(hearth, id));
  },
});

async function follow(hearth: Hearth, session: Session, flags: FlagValues<typeof FLAGS>): Promise<number> {
  const narrator = new Narrator({ ...flags, streams: true });
  process.on("SIGINT", () => process.exit(EXIT.interrupted));
  const { view } = narrator;
  let isLive = false;

  await new Promise<void>((resolve, reject) => {
    const leaveIfIdle = async (): Promise<void> => {
      const { state, seq, queued, outcome, landing } = await session.info();
      if (outcome) await session.markSeen(seq <= view.seq ? undefined : (view.outcome?.turnId ?? ""));
      if (!flags.follow && state === "idle" && queued === 0 && !landing?.step && seq <= view.seq) resolve();
    };
    const onStuck = (error: unknown): void =>
      flags.follow && error instanceof PausedError ? warn(error.message) : reject(error);
    const liftPauses = pauseLifter(hearth, onStuck);
    const onEvent = (event: SessionEvent): void => {
      const change = applyEvent(view, event);
      if (flags.json) printJson(event);
      else tell(narrator, change);
      if (isLive) liftPauses(event);
      if (isLive && MAY_END_WORK.includes(event.type)) leaveIfIdle().catch(reject);
    };
    const start = async (): Promise<void> => {
      await session.watch({
        resume: true,
        onEvent,
        onDelta: (delta) => flags.json || narrator.delta(delta),
        onError: reject,
      });
      isLive = true;
      if ((await session.info()).rest?.needsClient) await liftPause(hearth, session.id).catch(onStuck);
      else if (hearth.info.role === "user") await resume(hearth, session, flags.follow);
      await leaveIfIdle();
    };
    start().catch(reject);
  });
  if (view.landingOutcome) return exitOfLanding(view.landingOutcome);
  return EXIT_OF_STATUS[view.outcome?.status ?? "completed"];
}

async function resume(hearth: Hearth, session: Session, mayWait: boolean | undefined): Promise<void> {
  try {
    await hearth.call("session/resume", { sessionId: session.id });
  } catch (error) {
    if (!mayWait || !isError(error, "NoCredentials")) throw error;
    warn(`Queued prompts are held. ${error.message}`);
  }
}

function tell(narrator: Narrator, change: Change): void {
  if (change.type === "user.message") {
    narrator.line(`${errorStyle.dim(`${printableLine(change.by)} ›`)} ${errorStyle.bold(printable(change.text))}`);
  } else if (change.type === "turn.ended") {
    if (change.reason) narrator.line(errorStyle.yellow(printable(change.reason)));
    narrator.lines(receiptLines(change, errorStyle));
    if (change.denials) narrator.line(errorStyle.yellow(denialLine(change.denials)));
  } else {
    narrator.show(change);
  }
}
