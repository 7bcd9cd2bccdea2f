import type { Attachment } from "../../protocol/attachments.ts";
import type { SessionEvent } from "../sdk/index.ts";

/** A prompt as the user gave it: the line, and the output of `!commands` that went with it. */
export interface Typed {
  line: string;
  held: Attachment[];
}

/** This terminal's prompts that no turn has read yet, by the `id` that each was sent with. */
export class Outbox {
  private readonly unread = new Map<string, Typed & { promptId?: string }>();

  get keys(): string[] {
    return [...this.unread.keys()];
  }

  /** Returns the `id` to send the prompt with. */
  add(typed: Typed): string {
    const key = crypto.randomUUID();
    this.unread.set(key, typed);
    return key;
  }

  take(keys: string[]): Typed[] {
    const taken = keys.flatMap((key) => this.unread.get(key) ?? []);
    for (const key of keys) this.unread.delete(key);
    return taken;
  }

  event(event: SessionEvent): void {
    if (event.type === "prompt.queued") {
      const own = this.unread.get(event.key ?? "");
      if (own) own.promptId = event.promptId;
    } else if (event.type === "user.message" || event.type === "turn.started") {
      const read = event.type === "user.message" ? event.promptId : event.turnId;
      for (const [key, { promptId }] of this.unread) if (promptId === read) this.unread.delete(key);
    }
  }
}
