// What a session is doing, what it has changed, and how far that is from landing. Only `sessionFacts` is safe for a terminal.
import { checkName } from "../../protocol/check-name.ts";
import type { WorkSummary } from "../../protocol/content/review.ts";
import type { LandingStatus, LandingStep } from "../../protocol/content/worktree.ts";
import { isError, messageOf } from "../../protocol/errors.ts";
import type { SessionInfo } from "../../protocol/methods/methods.ts";
import { oneLine, plural } from "../../protocol/text.ts";
import type { Client } from "../core/client.ts";
import { shortId } from "./format.ts";
import { awaited, currentTry, tryText } from "./lasting.ts";
import { reasonLine } from "./outcomes.ts";
import { printableLine } from "./printable.ts";
import { clockTime } from "./time.ts";

const MOST_SUMMARIES = 200;
/** What is printed once waits this long for git, and then goes without. */
const PATIENCE_MS = 3000;

const STEPS: Record<LandingStep, string> = {
  queued: "waits for its turn",
  committing: "committing",
  rebasing: "rebasing",
  checking: "running the check",
  moving: "moving the base",
  clearing: "removing the worktree",
  fixing: "the agent is fixing it",
};
const ENDS: Record<LandingStatus, string> = {
  landed: "landed",
  empty: "empty",
  conflict: "conflict",
  checkFailed: "check failed",
  blocked: "blocked",
  cancelled: "not landed",
};

export type SessionWork = SessionInfo & Partial<Pick<WorkSummary, "files" | "overlaps">>;

/** The sessions whose changes are worth asking git for. */
export function liveIds(sessions: SessionInfo[]): string[] {
  return sessions
    .filter(({ state, worktree, outcome }) => state !== "idle" || worktree?.state === "open" || outcome)
    .map(({ sessionId }) => sessionId)
    .slice(0, MOST_SUMMARIES);
}

export async function fetchSummaries(hearth: Client, sessionIds: string[]): Promise<WorkSummary[]> {
  if (sessionIds.length === 0 || hearth.info.role !== "user") return [];
  try {
    return (await hearth.call("review/summaries", { sessionIds })).summaries;
  } catch (error) {
    // An older daemon serves on while it is busy, and a session may have been deleted since it was listed.
    if (isError(error, "MethodNotFound") || isError(error, "NotFound")) return [];
    throw error;
  }
}

/** Summaries may be older than the sessions, so what they say of one that is no longer live is left out. */
export function withSummaries<Session extends SessionInfo>(
  sessions: Session[],
  summaries: WorkSummary[],
): (Session & SessionWork)[] {
  const live = new Set(liveIds(sessions));
  return sessions.map((session) => {
    const summary = summaries.find(({ sessionId }) => sessionId === session.sessionId && live.has(sessionId));
    if (!summary) return session;
    return { ...session, ...summary, overlaps: summary.overlaps.filter(({ sessionId }) => live.has(sessionId)) };
  });
}

/** For a listing that is printed once. `warn` is told why the changes are missing, if they are. */
export async function summarised<Session extends SessionInfo>(
  hearth: Client,
  sessions: Session[],
  warn: (text: string) => void,
): Promise<(Session & SessionWork)[]> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(reject, PATIENCE_MS, new Error("git is slow."));
  });
  const summaries = await Promise.race([fetchSummaries(hearth, liveIds(sessions)), late]).catch((error) => {
    warn(`Changed files are left out: ${messageOf(error)}`);
    return [];
  });
  clearTimeout(timer);
  return withSummaries(sessions, summaries);
}

/** The word for a session whose last news is of its worktree. */
export function landingState({ landing, worktree, state, outcome }: SessionInfo): string | undefined {
  if (landing?.step) return state === "waiting" ? undefined : "landing";
  if (state !== "idle") return undefined;
  if (worktree?.state === "discarded" && !outcome) return "discarded";
  return landing?.status && ENDS[landing.status];
}

/** A worktree's own folder only repeats its branch, so it goes by the project that it stands beside. */
export function folderName({ cwd, worktree }: SessionInfo): string {
  const [name, parent = ""] = cwd
    .split(/^\//.test(cwd) ? "/" : /[\\/]/)
    .filter(Boolean)
    .reverse();
  const project = worktree?.root === cwd ? /^(.+)\.worktrees$/.exec(parent)?.[1] : undefined;
  return project ?? name ?? cwd;
}

export function changeFacts({ worktree, branch, files, state }: SessionWork): string[] {
  const isOpen = worktree?.state === "open";
  const name = isOpen ? worktree.branch : branch;
  const changed = files
    ? `${plural(files, "file")} changed`
    : isOpen && state === "idle" && files === 0 && "No changes";
  return [name && `On ${name}`, changed].flatMap((fact) => fact || []);
}

export function landingFact({ landing, worktree }: SessionInfo): string | undefined {
  if (landing?.step) return `Landing: ${STEPS[landing.step]}`;
  return landing?.reason && worktree?.state !== "discarded" ? oneLine(landing.reason, 300) : undefined;
}

/** One for each other session. */
export function overlapFacts({ overlaps = [] }: SessionWork): string[] {
  return [...new Set(overlaps.map(({ sessionId }) => sessionId))].map((other) => {
    const paths = overlaps.filter(({ sessionId }) => sessionId === other).map(({ path }) => path);
    return `! Same lines as ${shortId(other)} in ${oneLine(paths.join(", "), 80)}`;
  });
}

export function nextStepsLine(sessionId: string): string {
  return `Review it with: hearth diff ${shortId(sessionId)} · Land it with: hearth land ${shortId(sessionId)}`;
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

export function goalText({ goal, turnId }: SessionInfo): string | undefined {
  if (!goal) return undefined;
  const { command, checks, tries, isMet } = goal;
  const ended = isMet ? `met on ${tryText(checks, tries)}` : "not met";
  return `Goal: ${oneLine(checkName(command), 40)}, ${turnId ? currentTry(checks, tries) : ended}`;
}
