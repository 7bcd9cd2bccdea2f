import type { Config } from "../config/config.ts";
import type { Caller } from "../log/caller.ts";
import type { Store } from "../store/store.ts";
import { whyElsewhere } from "./same-server.ts";

/**
 * Where each prompt's turn gets its key and environment. They are held in memory only, so a prompt that was queued
 * before a restart has none, and is held until a client lends it one. Lasting work falls back on what was stored.
 */
export class Callers {
  private readonly byPrompt = new Map<string, Caller>();

  constructor(private readonly sources: { store: Store; config: Config }) {}

  of(promptId: string): Caller | undefined {
    return this.byPrompt.get(promptId);
  }

  /** Whom the prompt's turn would run as, if it can run now. */
  toRun(sessionId: string, promptId: string): Caller | undefined {
    const { lasting } = this.sources.store;
    if (this.of(promptId) || lasting.restOf(sessionId)?.needsClient) return this.of(promptId);
    return lasting.get(sessionId, promptId)?.caller;
  }

  set(promptId: string, caller: Caller): void {
    this.byPrompt.set(promptId, caller);
  }

  forget(...promptIds: string[]): void {
    for (const id of promptIds) this.byPrompt.delete(id);
  }

  /** The prompts that cannot run for want of an environment, and to which this caller has the right to lend one. */
  held(sessionId: string, { role }: Caller): string[] {
    const { prompts, sessions, lasting } = this.sources.store;
    const paused = lasting.restOf(sessionId)?.needsClient ? sessions.get(sessionId).turnId : undefined;
    const ids = [...(paused ? [paused] : []), ...prompts.queued(sessionId).map(({ id }) => id)];
    const mayLend = (id: string): boolean => role === "user" || prompts.get(sessionId, id).role === "agent";
    return ids.filter((id) => !this.toRun(sessionId, id) && mayLend(id));
  }

  /** Lends the caller's environment to the held prompts that it would take to their own server. */
  lend(sessionId: string, caller: Caller): void {
    for (const id of this.held(sessionId, caller)) {
      const session = this.sources.store.sessions.get(sessionId);
      if (!whyElsewhere(this.sources, session, id, caller.env)) this.set(id, caller);
    }
  }
}
