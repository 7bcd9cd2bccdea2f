import type { JsonObject } from "../../protocol/content/content.ts";
import type { EventBody } from "../../protocol/events/events.ts";
import type { Transcript } from "../log/transcript.ts";

const SCHEMA = "output schema";
const REMINDER = "output reminder";

interface OutputContext {
  turnId: string;
  transcript: Transcript;
  /** The turn must set an output that fits this. */
  outputSchema?: JsonObject;
}

/** Whether the last reply ended the turn by a call. If any of its calls failed, the model gets to see that first. */
export function isFinished(turn: OutputContext): boolean {
  const { turnId, transcript, outputSchema } = turn;
  const reply = transcript.last("assistant.message");
  if (reply?.turnId !== turnId) return false;
  const since = transcript.events.slice(transcript.events.lastIndexOf(reply));
  const results = since.filter((event) => event.type === "tool.finished");
  if (results.some(({ ok }) => !ok) || since.some(isFailedCheck)) return false;
  if (outputSchema && since.some(({ type }) => type === "output.set")) return true;
  return results.some(({ tool }) => tool === "task_completed");
}

/** An output from before a goal's failed check tells of work that was not done, so it does not count. */
export function lacksOutput({ turnId, transcript, outputSchema }: OutputContext): boolean {
  if (outputSchema === undefined) return false;
  const latest = transcript.events.findLast((event) => event.type === "output.set" || isFailedCheck(event));
  return latest?.type !== "output.set" || latest.turnId !== turnId;
}

function isFailedCheck(event: EventBody): boolean {
  return event.type === "goal.checked" && !event.ok;
}

/** Once a session has `set_output` it keeps it, so that its prefix changes only once. */
export function needsSetOutput({ transcript, outputSchema }: OutputContext): boolean {
  return outputSchema !== undefined || transcript.all("context.added").some(({ topic }) => topic === SCHEMA);
}

export function askForOutput(turn: OutputContext): void {
  tellOnce(turn, SCHEMA, "A program reads your answer to this prompt.");
}

/** Returns false if the model has had its reminder. */
export function remindOfOutput(turn: OutputContext): boolean {
  return tellOnce(turn, REMINDER, "You have not set your output, and without it the task fails.");
}

function tellOnce({ transcript, outputSchema }: OutputContext, topic: string, lead: string): boolean {
  const isTold = (event: EventBody): boolean => event.type === "context.added" && event.topic === topic;
  const latest = transcript.events.findLast(
    (event) => isTold(event) || event.type === "turn.started" || isFailedCheck(event),
  );
  if (!outputSchema || (latest && isTold(latest))) return false;
  const order = "When the work is done, call set_output with an `output` that fits this JSON Schema:";
  transcript.append({ type: "context.added", topic, text: `${lead} ${order}\n${JSON.stringify(outputSchema)}` });
  return true;
}
