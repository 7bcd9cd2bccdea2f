import { existsSync, realpathSync, statSync } from "node:fs";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Imported, LogProgress } from "../../protocol/methods/logs.ts";
import { stampOf } from "../../tools/stamp.ts";
import type { Fingerprint, KnownLog } from "../store/logs.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { Store } from "../store/store.ts";
import type { Subscriptions } from "../streaming/subscriptions.ts";
import type { Admitted } from "./common/admission.ts";
import type { Reading } from "./jobs/read.ts";
import type { LogWorker } from "./log-worker.ts";

/** An updated import keeps the start of its id, which is all that people see and type. */
const KEPT_ID_LENGTH = 12;

type Plan =
  | { outcome: "unchanged" | "skipped"; sessionId: string | null }
  | { outcome: "updated"; replaces: string }
  | { outcome: "added" | "branched" };

/** Stores logs as sessions. A session is hidden while it is written, and one last transaction shows it. */
export class Importer {
  private readonly store: Store;

  constructor(
    private readonly services: { store: Store; subscriptions: Subscriptions },
    private readonly worker: LogWorker,
    /** The user named the file, so it is imported even if its session was deleted. */
    private readonly isNamed: boolean,
  ) {
    this.store = services.store;
  }

  async importAll(paths: string[], report: (progress: LogProgress) => void, signal: AbortSignal): Promise<Imported[]> {
    const logs: Imported[] = [];
    for (const [done, path] of paths.entries()) {
      signal.throwIfAborted();
      report({ path, done, total: paths.length });
      const failed = (error: unknown): Imported => ({ path, outcome: "failed", error: messageOf(error), warnings: [] });
      logs.push(await this.import(path).catch(failed));
      await new Promise(setImmediate);
    }
    return logs;
  }

  async import(given: string): Promise<Imported> {
    if (!existsSync(given)) throw new HearthError("NotFound", `There is no file ${given}.`);
    const path = realpathSync(given);
    // Taken first, so that what is appended during the reading counts as a change.
    const stamp = stampOf(statSync(path));
    const known = this.store.logs.at(path);
    const result = (outcome: Imported["outcome"], sessionId: string | null, warnings: string[] = []): Imported => ({
      path: given,
      outcome,
      sessionId: sessionId ?? undefined,
      warnings,
    });
    if (!this.isNamed && statSync(path).size === 0) return result("skipped", null);
    const unchanged = known?.stamp === stamp && this.keep(known);
    if (unchanged) return result(unchanged.outcome, unchanged.sessionId);

    let id = newId();
    if (known) {
      const { fingerprint } = await this.worker.run("read", { path });
      const plan = this.plan(fingerprint);
      if ("sessionId" in plan) {
        this.store.logs.remember(path, { ...fingerprint, stamp, sessionId: plan.sessionId });
        return result(plan.outcome, plan.sessionId);
      }
      if ("replaces" in plan) id = similarId(plan.replaces, this.store.logs.hidden());
    }

    const hidden = new Set<string>();
    try {
      const reading = await this.worker.run("read", { path, sessionId: id }, async (piece) => {
        if ("events" in piece) await this.store.inSlices(this.staging(piece.events, hidden));
      });
      const plan = this.plan(reading.fingerprint);
      const sessionId = "sessionId" in plan ? plan.sessionId : id;
      const replaced = "replaces" in plan ? this.store.sessions.withDescendants(plan.replaces) : [];
      this.store.transaction(() => {
        if (sessionId === id) this.reveal(id, reading, plan);
        this.store.logs.remember(path, { ...reading.fingerprint, stamp, sessionId });
      });
      if (sessionId === id) hidden.clear();
      for (const old of replaced) {
        hidden.add(old);
        this.services.subscriptions.close(old, "The session was brought up to date from its log. Open it again.");
      }
      return result(plan.outcome, sessionId, reading.warnings);
    } finally {
      await this.store.logs.discard([...hidden]);
    }
  }

  private keep({ sessionId }: KnownLog): Extract<Plan, { sessionId: unknown }> | undefined {
    if (sessionId) return { outcome: "unchanged", sessionId };
    return this.isNamed ? undefined : { outcome: "skipped", sessionId };
  }

  private plan({ source, digest, messages, lastAt }: Fingerprint): Plan {
    if (messages === 0) return { outcome: "skipped", sessionId: null };
    const same = this.store.logs.withDigest(digest);
    const kept = same && this.keep(same);
    if (kept) return kept;
    const earlier = this.store.logs.latestOf(source);
    const hasGrown = earlier && (lastAt - earlier.lastAt || messages - earlier.messages) >= 0;
    if (!hasGrown) return { outcome: "added" };
    return this.store.logs.isMereCopy(earlier.sessionId, source)
      ? { outcome: "updated", replaces: earlier.sessionId }
      : { outcome: "branched" };
  }

  private *staging(events: Admitted[], hidden: Set<string>): Generator<void> {
    const { store } = this;
    for (const { sessionId, by, at, body, prefix } of events) {
      hidden.add(sessionId);
      const event = prefix && body.type === "prefix.frozen" ? { ...body, hash: store.prefixes.save(prefix) } : body;
      store.events.append(sessionId, by, event, at, "imported");
      yield;
    }
  }

  private reveal(id: string, { fingerprint, origin }: Reading, plan: Plan): void {
    const { logs, events } = this.store;
    logs.reveal(id, fingerprint.source, origin);
    if (!("replaces" in plan)) return;
    for (const choice of logs.eventsSinceImport(plan.replaces))
      events.append(id, choice.by, choice, Math.max(choice.at, fingerprint.lastAt));
    logs.replace(plan.replaces, id);
  }
}

function similarId(old: string, taken: string[]): string {
  const id = old.slice(0, KEPT_ID_LENGTH) + newId().slice(KEPT_ID_LENGTH);
  return id === old || taken.includes(id) ? similarId(old, taken) : id;
}
