import { ago, columns } from "../../protocol/text.ts";
import type { SessionInfo } from "../sdk/index.ts";
import { homeShort, shortId } from "./format.ts";
import { reasonLine } from "./outcomes.ts";
import { printableLine } from "./printable.ts";

export function sessionTable(sessions: SessionInfo[]): string {
  return columns([["ID", "STATE", "USED", "FOLDER", "TITLE"], ...sessions.flatMap(rowsOf)]);
}

export function stateText({ state, queued, outcome }: SessionInfo): string {
  const now = queued > 0 ? `${state} +${queued}` : state;
  if (!outcome) return now;
  return now === "idle" ? outcome : `${now}, last ${outcome}`;
}

function rowsOf(session: SessionInfo): string[][] {
  const { sessionId, updatedAt, cwd, title, match } = session;
  const row = [
    shortId(sessionId),
    stateText(session),
    ago(updatedAt),
    printableLine(homeShort(cwd)),
    printableLine(title),
  ];
  const below = [reasonLine(session), match && match !== title && printableLine(match)].filter(Boolean);
  return [row, ...below.map((line) => ["", "", "", "", `  ${line}`])];
}
