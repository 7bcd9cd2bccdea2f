import { homedir } from "node:os";
import { sep } from "node:path";
import { ago, columns } from "../../protocol/text.ts";
import type { SessionInfo } from "../sdk/index.ts";
import { shortId } from "./format.ts";
import { printableLine } from "./printable.ts";
import { sessionFacts, stateText } from "./work.ts";

export const FACT_INDENT = " ".repeat(12);

export function sessionTable(sessions: SessionInfo[]): string {
  const [heading, ...rows] = columns([["ID", "STATE", "USED", "FOLDER", "TITLE"], ...sessions.map(rowOf)]).split("\n");
  return [heading, ...sessions.flatMap((session, index) => [rows[index], ...linesBelow(session)])].join("\n");
}

export function homeShort(path: string): string {
  return `${path}${sep}`.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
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
