import { noteParagraph } from "../../../protocol/content/reply-text.ts";
import type { ReplyListener } from "../common/provider.ts";

/**
 * Streams a reply that was asked for progress notes in place of reasoning. A note is the thinking right before a call.
 * Thinking is held until the next block shows what it was, since a gateway may send reasoning all the same.
 */
export class NoteStream {
  private held = "";
  private followsText = false;

  constructor(private readonly send: ReplyListener["onDelta"]) {}

  readonly onDelta: ReplyListener["onDelta"] = (kind, text, tool) => {
    if (kind === "thinking") this.held += text;
    this.followsText ||= kind === "text" && text !== "";
    // An empty delta still shows that the model is thinking.
    this.send(kind, kind === "thinking" ? "" : text, tool);
  };

  /** To be called as a block begins, and at the end. Returns whether the block before was a note. */
  release(isBeforeCall: boolean): boolean {
    const { held } = this;
    this.held = "";
    const isNote = isBeforeCall && held.trim() !== "";
    if (isNote) this.send("text", noteParagraph(held, this.followsText));
    else if (held) this.send("thinking", held);
    this.followsText &&= !isNote;
    return isNote;
  }
}
