import type { SessionInfo } from "../../../protocol/methods/methods.ts";
import { printableLine } from "../../display/printable.ts";
import { landingState, stateText } from "../../display/work.ts";
import { capitalised, type IconName, type Tone } from "../kit/index.ts";

export interface Standing {
  text: string;
  icon: IconName;
  tone: Tone;
}

/** The terminal's word for a session's state, with a look to match. */
export function standingOf(session: SessionInfo): Standing {
  const [icon, tone] = lookOf(session);
  return { text: capitalised(stateText(session)), icon, tone };
}

function lookOf(session: SessionInfo): [IconName, Tone] {
  const { state, rest, outcome, landing, watching } = session;
  if (state === "waiting") return ["question", "accent"];
  if (rest) return [rest.until === undefined ? "pause" : "clock", "warn"];
  if (state === "running" || landing?.step) return ["spinner", "neutral"];
  const landed = landingState(session);
  if (landed === "landed") return ["land", "ok"];
  if (landed) return ["discarded", "empty"].includes(landed) ? ["dot", "neutral"] : ["failed", "danger"];
  if (outcome) return outcome === "completed" ? ["done", "ok"] : ["failed", "danger"];
  return [watching ? "clock" : "dot", "neutral"];
}

export function titleOf({ title }: SessionInfo): string {
  return printableLine(title) || "Untitled session";
}

/** The folder that a session belongs to. A worktree stands beside its project, in `PROJECT.worktrees`. */
export function projectOf({ cwd, worktree }: SessionInfo): string {
  return (worktree && /^(.+)\.worktrees[\\/]/.exec(cwd)?.[1]) || cwd;
}

export function projectName(project: string): string {
  return printableLine(/([^\\/]+)[\\/]*$/.exec(project)?.[1] ?? project);
}

/** By name, so that a project keeps its place while its sessions come and go. */
export function byProject<Session extends SessionInfo>(sessions: Session[]): [string, Session[]][] {
  const projects = new Map<string, Session[]>();
  for (const session of sessions)
    projects.set(projectOf(session), [...(projects.get(projectOf(session)) ?? []), session]);
  return [...projects].sort(([a], [b]) => projectName(a).localeCompare(projectName(b)) || a.localeCompare(b));
}
