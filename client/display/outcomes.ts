import type { Denial } from "../../protocol/content/event-parts.ts";
import { isError } from "../../protocol/errors.ts";
import type { SessionInfo } from "../../protocol/methods/methods.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import type { Client } from "../core/client.ts";
import { shortId } from "./format.ts";
import { printableLine } from "./printable.ts";

const MOST_NAMED = 3;

const HOW_DENIED = { unattended: "denied, with nobody to ask", rule: "denied by a rule", hook: "blocked by a hook" };

export function denialLine(denials: Denial[]): string {
  const groups = Object.entries(HOW_DENIED).flatMap(([cause, how]) => {
    const group = denials.filter(({ by = "unattended" }) => by === cause);
    const named = group.map(({ summary, agent }) => oneLine(summary, 100) + (agent ? ` (${agent})` : ""));
    return group.length > 0
      ? `${plural(group.length, "request")} ${how}: ${firstOf([...new Set(named)]).join("; ")}`
      : [];
  });
  return printableLine(groups.join(" · "));
}

export function reasonLine({ reason = "" }: SessionInfo): string {
  return printableLine(oneLine(reason, 100));
}

/** The sessions whose outcome nobody has looked at, with the bad news first. */
export async function fetchUnseen(hearth: Client, cwd?: string): Promise<SessionInfo[]> {
  const { sessions } = await hearth.call("session/list", { cwd, unseen: true, limit: 1000 }).catch((error) => {
    // An older daemon serves on while it is busy, and keeps no outcomes.
    if (isError(error, "InvalidParams")) return { sessions: [] };
    throw error;
  });
  return sessions.sort((a, b) => Number(a.outcome === "completed") - Number(b.outcome === "completed"));
}

/** For the start of a chat. */
export function unseenLines(sessions: SessionInfo[]): string[] {
  const lines = sessions.map((session) => {
    const title = printableLine(oneLine(session.title, 40));
    return [`${shortId(session.sessionId)} ${session.outcome}`, title, reasonLine(session)].filter(Boolean).join(" · ");
  });
  const heading = "Not yet seen in this folder (/resume ID opens one):";
  return lines.length > 0 ? [heading, ...firstOf(lines).map((line) => `  ${line}`)] : [];
}

/** For the start of a run. */
export function unseenLine(sessions: SessionInfo[]): string {
  const list = firstOf(sessions.map(({ sessionId, outcome }) => `${shortId(sessionId)} ${outcome}`)).join(", ");
  return `Not yet seen in this folder: ${list}. Look with: hearth attach ID`;
}

function firstOf(items: string[]): string[] {
  return items.length > MOST_NAMED ? [...items.slice(0, MOST_NAMED), `and ${items.length - MOST_NAMED} more`] : items;
}
