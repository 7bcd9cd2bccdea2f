import { HearthError } from "../../../protocol/errors.ts";
import { textOf } from "../../../protocol/settings/permissions.ts";
import { SavedRules } from "../../approvals/saved-rules.ts";
import { waitingAbove } from "../../log/family.ts";
import { requireResumable } from "../../sessions/same-server.ts";
import type { Handlers } from "../requests/handler.ts";
import { visibleAmong } from "../requests/rights.ts";

export const approvalHandlers = {
  "approval/list": ({ sessionId }, connection, { store }) => ({
    approvals: visibleAmong(connection, store, store.approvals.open(sessionId && store.sessions.get(sessionId).id)),
  }),

  "approval/diff"({ approvalId, part = 1 }, _connection, { store, approvals }) {
    const { id, sessionId } = approvals.open(approvalId);
    const stored = store.approvals.diffPart(id, part);
    if (stored) return stored;
    if (part > 1) throw new HearthError("InvalidParams", `This diff has no part ${part}. Part 1 says how many it has.`);
    return { text: store.approvals.open(sessionId).find((open) => open.approvalId === id)?.diff ?? "", parts: 1 };
  },

  async "approval/answer"({ approvalId, decision, feedback, project }, connection, daemon) {
    const { store, approvals, turns } = daemon;
    const { id, sessionId } = approvals.open(approvalId);
    const session = store.sessions.get(sessionId);
    for (const woken of [
      session,
      ...waitingAbove(store, sessionId).map((above) => store.sessions.get(above.sessionId)),
    ]) {
      if (woken.turnId && !turns.isLive(woken.id)) await requireResumable(daemon, woken, woken.turnId, connection.env);
    }
    turns.requireAccepting();
    const toSave = project && decision === "always" ? store.permissions.offeredBy(id) : [];
    if (project && toSave.length === 0) {
      throw new HearthError(
        "InvalidParams",
        'Only "always" can be saved for the project, and only where it is offered.',
      );
    }
    approvals.answer(id, decision, feedback, connection.name);
    const saved = new SavedRules(daemon, session.cwd, connection.env);
    for (const rule of toSave) saved.add("allow", textOf(rule), "project", connection.name);
    turns.wake(sessionId, connection.caller);
    return { approvalId: id, sessionId };
  },
} satisfies Partial<Handlers>;
