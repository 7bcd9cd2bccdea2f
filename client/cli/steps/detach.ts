import { isError } from "../../../protocol/errors.ts";
import { EXIT } from "../../args/command.ts";
import { shortId } from "../../display/format.ts";
import { goalLines } from "../../display/lasting.ts";
import type { Hearth, Params, Session } from "../../sdk/index.ts";
import { errorStyle, note, print, printJson } from "../io/output.ts";

type Prompt = Omit<Params<"session/prompt">, "sessionId">;

export async function detach(hearth: Hearth, session: Session, prompt: Prompt, json?: boolean): Promise<number> {
  const { id: sessionId } = session;
  const after = prompt.until && (await session.info()).seq;
  const { turnId } = await sendDetached(hearth, sessionId, prompt);
  if (json) printJson({ sessionId, turnId });
  else print(sessionId);
  if (after !== undefined) await showLimits(session, turnId, after);
  note(errorStyle.dim(`Running. Follow it with: hearth attach ${shortId(sessionId)}`));
  return EXIT.done;
}

/** The turn's questions wait for an answer. */
export function sendDetached(hearth: Hearth, sessionId: string, prompt: Prompt): Promise<{ turnId: string }> {
  const send = (detached?: true) =>
    hearth.call("session/prompt", { ...prompt, sessionId, unattended: "wait", detached });
  // A daemon of an earlier release serves on while it is busy, and does not know `detached`.
  return send(true).catch((error) => (isError(error, "InvalidParams") ? send() : Promise.reject(error)));
}

/** Read from the log, since the daemon fills in the defaults. */
async function showLimits(session: Session, turnId: string, after: number): Promise<void> {
  for await (const event of session.events({ after })) {
    if (event.type === "prompt.queued" && event.promptId === turnId)
      return event.until && note(goalLines(event.until, errorStyle).join("\n"));
  }
}
