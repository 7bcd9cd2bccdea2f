import { existsSync } from "node:fs";
import type { SessionEvent } from "../../protocol/events/events.ts";
import { liveStart } from "../agent/history/history.ts";
import type { Past } from "../agent/tools/agent-tool.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { rewoundTurns } from "../log/rewind.ts";
import type { Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";

/** What has left the model's context, and the project's other sessions, without the turns that were rewound. */
export function pastOf(store: Store, { sessionId, transcript }: Turn, cwd: string): Past {
  const { events } = store;
  const holds = (event: SessionEvent): boolean =>
    !("turnId" in event && rewoundTurns(events.ofType(event.sessionId, "session.undone")).has(event.turnId));
  // What recall gave is only a copy, and its source may have been deleted since.
  const isHit = (event: SessionEvent): boolean =>
    !(event.type === "tool.finished" && event.tool === "recall") && holds(event);

  return {
    taskOf: (id) => transcript.last("agent.spawned", (event) => event.childSessionId.startsWith(id)),
    resultOf: (id) => transcript.last("tool.finished", (event) => event.callId === id && holds(event)),
    search(query, limit) {
      const start = transcript.events[liveStart(transcript.events)]?.seq ?? 0;
      const before = Math.max(start, transcript.last("history.pruned")?.seq ?? 0);
      const others = events.sessionsWith(query).filter(({ id }) => id !== sessionId);
      return {
        own: events.search([sessionId], query, { before, limit }, isHit),
        earlier: events.search(ofProject(store, cwd, others), query, { limit }, isHit),
      };
    },
    get(seq, session) {
      const ids = session ? ofProject(store, cwd, events.sessionsNamed(session)) : [sessionId];
      return ids.flatMap((id) => events.get(id, seq) ?? []).find(holds);
    },
  };
}

/** A session belongs to a project if it worked nowhere else. Its requests still name the project of a removed worktree. */
function ofProject({ events }: Store, cwd: string, sessions: { id: string; cwd: string }[]): string[] {
  const { project } = checkoutOf(cwd);
  const known = new Map<string, boolean>();
  const isOurs = (folder: string): boolean => {
    if (!known.has(folder)) known.set(folder, checkoutOf(folder).project === project);
    return known.get(folder) === true;
  };
  return sessions
    .filter((session) => {
      const isThere = existsSync(session.cwd);
      if (isThere && !isOurs(session.cwd)) return false;
      const projects = events.projectsOf(session.id);
      // A repository that is gone may have lain inside this one.
      return (isThere || projects.length > 0) && projects.every((folder) => existsSync(folder) && isOurs(folder));
    })
    .map(({ id }) => id);
}
