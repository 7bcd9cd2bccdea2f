import { dollars } from "../../../protocol/content/money.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { oneLine, plural } from "../../../protocol/text.ts";
import type { AlertEvent } from "./cause.ts";

/** What notifiers and webhooks get. `title` and `message` are each one short line of plain text. */
export interface Alert {
  alert: "done" | "gaveUp" | "needsYou";
  at: number;
  sessionId: string;
  folder: string;
  title: string;
  message: string;
}

const HEADINGS = { done: "Done", gaveUp: "Gave up", needsYou: "Needs you" };

/** `questions` is how many wait in the session. */
export function alertOf(event: AlertEvent, { sessionId, cwd, title }: SessionInfo, questions: number): Alert {
  const isEnd = event.type === "turn.ended" || event.type === "landing.ended";
  const ending = isEnd && (event.status === "completed" || event.status === "landed" ? "done" : "gaveUp");
  const alert = ending || "needsYou";
  return {
    alert,
    at: event.at,
    sessionId,
    folder: cwd,
    title: [HEADINGS[alert], plain(title, 80)].filter(Boolean).join(": "),
    message: `${plain(tell(event, questions), 600)} (hearth attach ${sessionId.slice(0, 8)})`,
  };
}

function tell(event: AlertEvent, questions: number): string {
  switch (event.type) {
    case "turn.ended":
      return tellEnd(event);
    case "approval.requested":
      return `${plural(questions, "question waits", "questions wait")}: ${event.summary}`;
    case "turn.paused":
    case "landing.ended":
      return event.reason;
    case "notice":
      return event.text;
    case "watch.ended":
      return `Watch ${event.watchId.slice(0, 8)} has ended. ${event.reason}`;
  }
}

/** A goal is told by its check, since the model's own words may claim more. */
function tellEnd({ status, reason, reply, receipt, cost }: EventOf<"turn.ended">): string {
  if (status !== "completed") return reason ?? `The turn was ${status}.`;
  if (!receipt) return reply || "The turn is complete.";
  const { command, fileCount, isIncomplete, tests, scripts } = receipt;
  return [
    `${oneLine(command, 200)} passed.`,
    tests.length > 0 && `${plural(tests.length, "test file")} changed or deleted.`,
    scripts.length > 0 && "The check's own script was changed.",
    !isIncomplete && `${plural(fileCount, "file")} changed.`,
    cost?.usd && `It cost ${dollars(cost.usd)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function plain(text: string, length: number): string {
  return oneLine(text, length).replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu, "");
}
