import { splitAttachments } from "../../protocol/content/attachments.ts";
import type { SessionEvent } from "../../protocol/events/events.ts";
import { oneLine } from "../../protocol/text.ts";
import { projectLasting } from "./lasting.ts";
import { projectLedger } from "./ledger.ts";
import { projectOutcome } from "./outcomes.ts";
import { projectLanding } from "./parallel/landings.ts";
import { PermissionStore } from "./rights/permissions.ts";
import { INDEXED_TOGETHER, updateIndex } from "./search.ts";
import type { Database } from "./sqlite/database.ts";
import { projectWatches } from "./watches.ts";

const TITLE_LENGTH = 80;
const NEXT_RECENCY = `(SELECT max(coalesce(max(recency), 0) + 1, CAST(unixepoch('subsec') * 1e6 AS INTEGER)) FROM sessions)`;

/** An imported event is only a record: it queues no prompt, opens no approval and grants no rule. */
export type EventKind = "live" | "imported";

/** Keeps every derived table in step with one event. `insert` stores the event itself and returns its row id. */
export function project(db: Database, event: SessionEvent, kind: EventKind, insert: () => number): void {
  if (kind === "live") {
    projectOutcome(db, event);
    projectLasting(db, event);
  }
  projectSession(db, event);
  if (kind === "live") {
    projectPrompt(db, event);
    projectApproval(db, event);
    projectLedger(db, event);
    projectWatches(db, event);
    projectLanding(db, event);
  } else if (event.type === "session.created") {
    db.run("UPDATE sessions SET hidden = 1 WHERE id = ?", event.sessionId);
  }
  db.run("UPDATE sessions SET seq = ?, updated_at = ? WHERE id = ?", event.seq, event.at, event.sessionId);
  if (insert() % INDEXED_TOGETHER === 0) updateIndex(db);
}

function projectSession(db: Database, event: SessionEvent): void {
  const id = event.sessionId;
  switch (event.type) {
    case "session.created":
      db.run(
        `INSERT INTO sessions (id, cwd, settings, profile, parent, created_at, updated_at, recency)
         VALUES (?, ?, ?, ?, ?, ?, ?, ${NEXT_RECENCY})`,
        id,
        event.cwd,
        JSON.stringify(event.settings),
        JSON.stringify(event.profile),
        JSON.stringify(event.parent),
        event.at,
        event.at,
      );
      if (event.parent) {
        const sql = "INSERT INTO lineage SELECT ?, ? UNION ALL SELECT ancestor, ? FROM lineage WHERE descendant = ?";
        db.run(sql, event.parent.sessionId, id, id, event.parent.sessionId);
      }
      return;
    case "agent.spawned":
      // A sub-agent belongs to the turn that gave it its latest task. A fork's copy of the event claims nothing.
      db.run(
        "UPDATE sessions SET parent = ? WHERE id = ? AND parent ->> 'sessionId' = ?",
        JSON.stringify({ sessionId: id, turnId: event.turnId, callId: event.callId }),
        event.childSessionId,
        id,
      );
      return;
    case "session.updated":
      db.run(
        `UPDATE sessions SET title = coalesce(?, title), cwd = coalesce(?, cwd), settings = coalesce(?, settings),
           profile = coalesce(?, profile), recency = ${NEXT_RECENCY} WHERE id = ?`,
        event.title,
        event.cwd,
        JSON.stringify(event.settings),
        JSON.stringify(event.profile),
        id,
      );
      return;
    case "prompt.queued":
      db.run(
        `UPDATE sessions SET title = iif(title = '', ?, title), recency = ${NEXT_RECENCY} WHERE id = ?`,
        event.compact ? "" : oneLine(splitAttachments(event.text).typed, TITLE_LENGTH),
        id,
      );
      return;
    case "prefix.frozen":
      db.run("UPDATE sessions SET prefix_hash = ? WHERE id = ?", event.hash, id);
      return;
    case "turn.started":
      db.run("UPDATE sessions SET turn_id = ?, turn_usd = 0, turn_unpriced = 0 WHERE id = ?", event.turnId, id);
      return;
    case "turn.ended":
      db.run(
        `UPDATE sessions SET turn_id = NULL, recency = ${NEXT_RECENCY} WHERE id = ? AND turn_id = ?`,
        id,
        event.turnId,
      );
  }
}

function projectPrompt(db: Database, event: SessionEvent): void {
  if (event.type === "prompt.queued") {
    db.run(
      "INSERT INTO prompts (session_id, id, seq, turn_id, client_key) VALUES (?, ?, ?, ?, ?)",
      event.sessionId,
      event.promptId,
      event.seq,
      event.turnId,
      event.key,
    );
  } else if (event.type === "user.message" || event.type === "turn.started" || event.type === "turn.ended") {
    // A turn has the id of the prompt that began it, or that was cancelled while it was queued.
    const id = event.type === "user.message" ? event.promptId : event.turnId;
    db.run("UPDATE prompts SET queued = 0 WHERE session_id = ? AND id = ?", event.sessionId, id);
  }
}

function projectApproval(db: Database, event: SessionEvent): void {
  if (event.type === "approval.requested" && event.childSessionId) {
    db.run("INSERT INTO relays VALUES (?, ?)", event.approvalId, event.sessionId);
  } else if (event.type === "approval.requested") {
    db.run(
      "INSERT INTO approvals (id, session_id, seq, turn_id, call_id, fingerprint, rules) VALUES (?, ?, ?, ?, ?, ?, ?)",
      event.approvalId,
      event.sessionId,
      event.seq,
      event.turnId,
      event.callId,
      event.fingerprint,
      JSON.stringify(event.always?.rules ?? []),
    );
  } else if (event.type === "approval.revoked") {
    new PermissionStore(db).revoke(event.sessionId, event.rule);
  } else if (event.type === "approval.resolved") {
    db.run(
      "UPDATE approvals SET decision = ?, feedback = ?, decided_by = ? WHERE id = ?",
      event.decision,
      event.feedback,
      event.by,
      event.approvalId,
    );
  }
}
