import { checkName } from "../../protocol/check-name.ts";
import { ago, columns, oneLine, plural } from "../../protocol/text.ts";
import type { SessionInfo } from "../sdk/index.ts";
import { homeShort, shortId } from "./format.ts";
import { awaited, currentTry, tryText } from "./lasting.ts";
import { reasonLine } from "./outcomes.ts";
import { printableLine } from "./printable.ts";
import { clockTime } from "./time.ts";
import { changeFacts, landingFact, landingState, overlapFacts, type SessionWork } from "./work.ts";

export const FACT_INDENT = " ".repeat(12);

export function sessionTable(sessions: SessionInfo[]): string {
  const [heading, ...rows] = columns([["ID", "STATE", "USED", "FOLDER", "TITLE"], ...sessions.map(rowOf)]).split("\n");
  return [heading, ...sessions.flatMap((session, index) => [rows[index], ...linesBelow(session)])].join("\n");
}

export function stateText(session: SessionInfo): string {
  const { queued, goal, turnId } = session;
  const landing = landingState(session);
  if (landing) return landing;
  const doing = presentState(session);
  const now = queued > 0 ? `${doing} +${queued}` : doing;
  let outcome: string | undefined = session.outcome;
  if (outcome === "completed" && goal?.isMet) outcome = "goal met";
  if (outcome === "stopped" && goal && !goal.isMet && !turnId) outcome = "gave up";
  if (!outcome) return now;
  return now === "idle" || now === "watching" ? outcome : `${now}, last ${outcome}`;
}

/** What a session has changed, what it is doing or waiting for, its goal, and why it ended as it did. */
export function sessionFacts(session: SessionWork & { doing?: string }): string[] {
  const { state, doing, rest, watching } = session;
  const more =
    watching && watching.count > 1 ? ` (and ${plural(watching.count - 1, "more watch", "more watches")})` : "";
  return [
    ...changeFacts(session),
    state === "waiting" && "Needs an answer",
    doing && oneLine(doing, 60),
    rest && (rest.until === undefined ? rest.reason : `Until ${clockTime(rest.until)}: ${oneLine(rest.reason, 60)}`),
    goalText(session),
    reasonLine(session),
    landingFact(session),
    watching && `Waits for ${awaited(watching)}${more}`,
    ...overlapFacts(session),
  ].flatMap((fact) => (fact ? printableLine(fact) : []));
}

function presentState({ state, rest, watching }: SessionInfo): string {
  if (state === "running" && rest) return rest.until === undefined ? "paused" : "sleeping";
  return state === "idle" && watching ? "watching" : state;
}

function goalText({ goal, turnId }: SessionInfo): string | undefined {
  if (!goal) return undefined;
  const { command, checks, tries, isMet } = goal;
  const ended = isMet ? `met on ${tryText(checks, tries)}` : "not met";
  return `Goal: ${oneLine(checkName(command), 40)}, ${turnId ? currentTry(checks, tries) : ended}`;
}

function rowOf(session: SessionInfo): string[] {
  const { sessionId, updatedAt, cwd, title } = session;
  return [shortId(sessionId), stateText(session), ago(updatedAt), printableLine(homeShort(cwd)), printableLine(title)];
}

function linesBelow(session: SessionInfo): string[] {
  const { title, match } = session;
  const found = match && match !== title ? [printableLine(match)] : [];
  return [...sessionFacts(session), ...found].map((line) => FACT_INDENT + line);
}
