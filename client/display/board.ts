import { basename } from "node:path";
import { ago, columns } from "../../protocol/text.ts";
import type { Hearth, SessionInfo } from "../sdk/index.ts";
import { costText } from "./cost.ts";
import { shortId } from "./format.ts";
import { fetchUnseen, reasonLine } from "./outcomes.ts";
import { printableLine } from "./printable.ts";
import { stateText } from "./sessions.ts";

const LATEST = 30;

/** Every session that is in a turn or has an outcome, however old, and then the latest of the others. */
export async function fetchBoard(hearth: Hearth): Promise<SessionInfo[]> {
  const [active, unseen, latest] = await Promise.all([
    hearth.call("session/list", { inTurn: true, limit: 1000 }),
    fetchUnseen(hearth),
    hearth.call("session/list", { limit: LATEST }),
  ]);
  const all = [...active.sessions.sort((a, b) => a.createdAt - b.createdAt), ...unseen, ...latest.sessions];
  return [...new Map(all.map((session) => [session.sessionId, session])).values()];
}

/** A heading, and a line for each session. */
export function boardRows(sessions: SessionInfo[]): string[] {
  const rows = sessions.map((session) => [
    shortId(session.sessionId),
    stateText(session),
    costText(session.cost),
    ago(session.updatedAt),
    printableLine(basename(session.cwd)),
    [printableLine(session.title), reasonLine(session)].filter(Boolean).join(" · "),
  ]);
  return columns([["ID", "STATE", "COST", "USED", "FOLDER", "TITLE"], ...rows]).split("\n");
}
