import type { Config } from "../config/config.ts";
import type { Caller } from "../log/caller.ts";
import type { Store } from "../store/store.ts";
import { whyElsewhere } from "./same-server.ts";

/**
 * Where each prompt's turn gets its key and environment. They are held in memory only, so a prompt that was queued
 * before a restart has none, and is held until a client lends it one.
 */
export class Callers {
  private readonly byPrompt = new Map<string, Caller>();

  constructor(private readonly sources: { store: Store; config: Config }) {}

  of(promptId: string): Caller | undefined {
    return this.byPrompt.get(promptId);
  }

  set(promptId: string, caller: Caller): void {
    this.byPrompt.set(promptId, caller);
  }

  forget(...promptIds: string[]): void {
    for (const id of promptIds) this.byPrompt.delete(id);
  }

  /** The queued prompts that have no environment, and to which this caller has the right to lend one. */
  held(sessionId: string, { role }: Caller): string[] {
    const { prompts } = this.sources.store;
    const ids = prompts.queued(sessionId).map(({ id }) => id);
    return ids.filter((id) => !this.of(id) && (role === "user" || prompts.get(sessionId, id).role === "agent"));
  }

  /** Lends the caller's environment to the held prompts that it would take to their own server. */
  lend(sessionId: string, caller: Caller): void {
    for (const id of this.held(sessionId, caller)) {
      const session = this.sources.store.sessions.get(sessionId);
      if (!whyElsewhere(this.sources, session, id, caller.env)) this.set(id, caller);
    }
  }
}
