import { type ErrorKind, isError } from "../../protocol/errors.ts";
import type { SessionInfo } from "../../protocol/methods/methods.ts";
import { ago, columns, oneLine } from "../../protocol/text.ts";
import type { Client } from "../core/client.ts";
import { applyEvent, createView } from "../core/view/reducer.ts";
import { waitedFor } from "./activity.ts";
import { costText } from "./cost.ts";
import { shortId } from "./format.ts";
import { fetchUnseen } from "./outcomes.ts";
import { printableLine } from "./printable.ts";
import { clockTime } from "./time.ts";
import { folderName, type SessionWork, sessionFacts, stateText } from "./work.ts";

const LATEST = 30;
const EVENTS_READ = 12;
/** A session that fires becomes one of the latest, so the list of all watches may be this old. */
const WATCHES_KEPT_MS = 5000;

export interface BoardSession extends SessionWork {
  /** What its turn is busy with, unless the turn rests or waits for an answer. */
  doing?: string;
  /** Set if `hearth pause` holds its goal or its watches. */
  pausedSince?: number;
}

export interface BoardState {
  sessions: BoardSession[];
  pausedSince?: number;
}

/** Reads the board, and keeps between readings what is costly to ask for. */
export class BoardReader {
  private sleepers: { at: number; sessions: SessionInfo[] } = { at: 0, sessions: [] };
  private last = new Map<string, BoardSession>();

  constructor(private readonly hearth: Client) {}

  /** Every session that is in a turn or has an outcome, an open worktree or a watch, and then the latest others. */
  async read(): Promise<BoardState> {
    const { hearth } = this;
    const [active, unseen, inWorktree, { sessions: latest }, { pausedSince }] = await Promise.all([
      hearth.call("session/list", { inTurn: true, limit: 1000 }),
      fetchUnseen(hearth),
      hearth
        .call("session/list", { inWorktree: true, limit: 1000 })
        .catch(ifOlderDaemon({ sessions: [] }, "InvalidParams")),
      hearth.call("session/list", { limit: LATEST }),
      hearth.call("work/get", {}).catch(ifOlderDaemon({ pausedSince: undefined })),
    ]);
    const first = [...active.sessions.sort((a, b) => a.createdAt - b.createdAt), ...unseen, ...inWorktree.sessions];
    const known = byId([...first, ...latest]);
    const sleepers = (await this.watchingBeyond(known)).filter(({ sessionId }) => !known.has(sessionId));
    const all = byId([...first, ...latest.filter(({ watching }) => watching), ...sleepers, ...latest]);
    const sessions: BoardSession[] = [];
    for (const session of all.values()) {
      const isLasting = session.watching || (session.goal && session.turnId);
      sessions.push({ ...session, doing: await this.doingOf(session), ...(isLasting && { pausedSince }) });
    }
    this.last = byId(sessions);
    return { sessions, pausedSince };
  }

  private async watchingBeyond(known: Map<string, SessionInfo>): Promise<SessionInfo[]> {
    if (Date.now() - this.sleepers.at < WATCHES_KEPT_MS) return this.sleepers.sessions;
    const { watches } = await this.hearth.call("watch/list", {}).catch(ifOlderDaemon({ watches: [] }));
    const sessions: SessionInfo[] = [];
    for (const sessionId of new Set(watches.map((watch) => watch.sessionId))) {
      const session = known.get(sessionId) ?? (await this.hearth.call("session/get", { sessionId }).catch(ifDeleted));
      if (session) sessions.push(session);
    }
    this.sleepers = { at: Date.now(), sessions };
    return sessions;
  }

  private async doingOf({ sessionId, state, rest, seq }: SessionInfo): Promise<string | undefined> {
    if (state !== "running" || rest) return undefined;
    const before = this.last.get(sessionId);
    if (before?.seq === seq && before.doing) return before.doing;
    const page = await this.hearth
      .call("session/events", { sessionId, limit: EVENTS_READ })
      .catch(ifOlderDaemon(undefined))
      .catch(ifDeleted);
    if (!page) return undefined;
    const view = createView();
    for (const event of page.events) applyEvent(view, event);
    if (view.activity.check) return "Running the check";
    // A countdown would go stale, since this is read again only after the next event.
    return view.activity.retryAt ? "Retrying a request" : waitedFor(view, "the model");
  }
}

/** A heading, and a line for each session. */
export function boardRows(sessions: SessionInfo[], folderWidth = 255): string[] {
  const rows = sessions.map((session) => [
    shortId(session.sessionId),
    stateText(session),
    costText(session.cost),
    ago(session.updatedAt),
    printableLine(oneLine(folderName(session), folderWidth)),
    printableLine(session.title),
  ]);
  return columns([["ID", "STATE", "COST", "USED", "FOLDER", "TITLE"], ...rows]).split("\n");
}

/** For a pipe: all of a session stands on one line. */
export function plainBoard(sessions: BoardSession[]): string {
  const facts = [[], ...sessions.map(sessionFacts)];
  return boardRows(sessions)
    .map((row, index) => [row, ...(facts[index] ?? [])].join(" · "))
    .join("\n");
}

export function pausedLine(since: number): string {
  return `All goals and watches are paused, since ${clockTime(since)}. To go on: hearth unpause`;
}

function byId<Session extends SessionInfo>(sessions: Session[]): Map<string, Session> {
  return new Map(sessions.map((session) => [session.sessionId, session]));
}

/** An older daemon serves on while it is busy. */
function ifOlderDaemon<Value>(value: Value, refusal: ErrorKind = "MethodNotFound"): (error: unknown) => Value {
  return (error) => {
    if (isError(error, refusal)) return value;
    throw error;
  };
}

function ifDeleted(error: unknown): undefined {
  if (!isError(error, "NotFound")) throw error;
}
