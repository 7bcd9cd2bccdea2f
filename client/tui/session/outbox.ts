import type { Attachment } from "../../../protocol/content/attachments.ts";
import type { Until } from "../../../protocol/content/goal.ts";
import { isError } from "../../../protocol/errors.ts";
import type { Hearth, SessionEvent } from "../../sdk/index.ts";

/** A prompt as the user gave it: the line, and the output of `!commands` that went with it. */
export interface Typed {
  line: string;
  held: Attachment[];
}

/** The goal that `/until` has set for the next prompt, with the line that would set it again. */
export interface NextGoal {
  until: Until;
  line: string;
}

/** This terminal's prompts that no turn has read yet, by the `id` that each was sent with. */
export class Outbox {
  private readonly unread = new Map<string, Typed & { promptId?: string }>();

  /** Returns the `id` to send the prompt with. */
  add(typed: Typed): string {
    const key = crypto.randomUUID();
    this.unread.set(key, typed);
    return key;
  }

  /** Cancels the session's turn, and returns the prompts that were taken out of its inbox. */
  async cancel(hearth: Hearth, sessionId: string): Promise<Typed[]> {
    const withdraw = [...this.unread.keys()];
    const { withdrawn = [] } = await hearth.call("session/cancel", { sessionId, withdraw }).catch((error) => {
      // An older daemon serves on while it is busy. It cannot withdraw prompts, but must still stop the turn.
      if (isError(error, "InvalidParams")) return hearth.call("session/cancel", { sessionId });
      throw error;
    });
    const taken = withdrawn.flatMap((key) => this.unread.get(key) ?? []);
    for (const key of withdrawn) this.unread.delete(key);
    return taken;
  }

  get hasUnread(): boolean {
    return [...this.unread.values()].some(({ promptId }) => promptId);
  }

  /** Takes the newest prompt out of the inbox, unless a turn has read it meanwhile. The turn under way goes on. */
  async withdrawLast(hearth: Hearth, sessionId: string): Promise<Typed[]> {
    const [key, typed] = [...this.unread].findLast(([, { promptId }]) => promptId) ?? [];
    if (!key || !typed) return [];
    // A key is the id of no turn, so naming it as the turn to cancel leaves only the withdrawal.
    const { withdrawn = [] } = await hearth.call("session/cancel", { sessionId, turnId: key, withdraw: [key] });
    this.unread.delete(key);
    return withdrawn.includes(key) ? [typed] : [];
  }

  event(event: SessionEvent): void {
    if (event.type === "prompt.queued") {
      const own = this.unread.get(event.key ?? "");
      if (own) own.promptId = event.promptId;
    } else if (event.type === "user.message" || event.type === "turn.started") {
      const read = event.type === "user.message" ? event.promptId : event.turnId;
      for (const [key, { promptId }] of this.unread) if (promptId === read) this.unread.delete(key);
    } else if (event.type === "turn.ended") {
      // It has left the inbox, but the reply to a withdrawal may still ask for it.
      for (const own of this.unread.values()) if (own.promptId === event.turnId) own.promptId = undefined;
    }
  }
}
