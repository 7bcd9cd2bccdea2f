// The CLI loads this at every start, so it does without zod.
import type { Block } from "./content.ts";

/** A progress note stands as a paragraph of its own. */
export function noteParagraph(note: string, followsText: boolean): string {
  return `${followsText ? "\n\n" : ""}${note.trim()}\n\n`;
}

/** A whole reply as its deltas carry it: progress notes count as text, and not as thinking. */
export function streamedText(blocks: readonly Block[]): { text: string; thinking: string } {
  const streamed = { text: "", thinking: "" };
  let followsText = false;
  for (const block of blocks) {
    if (block.type === "thinking" && block.progress) {
      streamed.text += noteParagraph(block.text, followsText);
      followsText = false;
    } else if (block.type === "text" || block.type === "thinking") {
      streamed[block.type] += block.text;
      followsText ||= block.type === "text" && block.text !== "";
    }
  }
  return streamed;
}
