import { EXIT } from "../../args/command.ts";
import { CLIENT_NAME } from "../../args/connection.ts";
import { receiptLines } from "../../display/lasting.ts";
import { printable } from "../../display/printable.ts";
import type { LandOptions, Session, SessionEvent } from "../../sdk/index.ts";
import { Narrator } from "../io/narrator.ts";
import { errorStyle, hasTerminal, printJson } from "../io/output.ts";
import { cancelOnInterrupt, exitIfPaused, exitOfLanding } from "./turn-end.ts";

/** Lands a session's worktree, tells each step, and resolves to the exit code. */
export async function followLanding(
  session: Session,
  request: Pick<LandOptions, "check" | "message" | "fix">,
  json = false,
): Promise<number> {
  const narrator = new Narrator({
    streams: process.stdout.isTTY === true,
    askingAs: hasTerminal() ? CLIENT_NAME : undefined,
  });
  const tell = (event: SessionEvent): void => {
    narrator.event(event);
    if (event.type !== "turn.ended") return;
    if (event.reason) narrator.line(errorStyle.yellow(printable(event.reason)));
    narrator.lines(receiptLines(event, errorStyle));
  };
  const ask: LandOptions["onApproval"] = async (approval, closed) =>
    (await import("../io/ask.ts")).askAtTerminal(approval, closed);
  const signal = cancelOnInterrupt();
  try {
    const result = await session.land({
      ...request,
      signal,
      onEvent: json ? printJson : tell,
      onDelta: (delta) => json || narrator.delta(delta),
      onApproval: hasTerminal() ? ask : undefined,
    });
    if (narrator.view.outcome) await session.markSeen(narrator.view.outcome.turnId);
    return signal.aborted && result.status !== "landed" ? EXIT.interrupted : exitOfLanding(result);
  } catch (error) {
    return exitIfPaused(error);
  }
}
