import { codeBlock, oneLine, plural } from "../text.ts";
import type { EventBody } from "./events.ts";

export function markdownOf(title: string, events: Iterable<EventBody>): string {
  const markdown = new MarkdownWriter();
  return markdown.heading(title) + Array.from(events, (event) => markdown.passage(event)).join("");
}

/** A session as a document: prompts and replies whole, and for each call a line, with its diff if it has one. */
export class MarkdownWriter {
  private speaker = "";

  heading(title: string): string {
    return `# ${oneLine(title, 200) || "Session"}\n`;
  }

  /** What the next event adds, which is often nothing. */
  passage(event: EventBody): string {
    switch (event.type) {
      case "user.message": {
        const { text, images } = event;
        return this.say(
          event.origin === "watch" ? "Watch" : "User",
          images?.length ? `${text}\n\n(${plural(images.length, "image")})` : text,
        );
      }
      case "assistant.message": {
        const text = event.blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
        return text.trim() && this.say("Assistant", text.trim());
      }
      case "tool.finished": {
        const line = `${event.ok ? "✓" : "✗"} ${[event.summary, event.outcome].filter(Boolean).join(" · ")}`;
        const text = event.diff ? codeBlock(`${line}\n${event.diff.trimEnd()}`, "diff") : codeBlock(line, "text");
        return this.say("Assistant", text);
      }
      case "history.compacted":
        return this.say("Summary of the above", event.summary);
      case "session.undone":
        return `\n> ${plural(event.turnIds.length, "turn")} taken back (${event.what}).\n`;
      case "turn.ended":
        return event.reason ? `\n> ${oneLine(event.reason, 500)}\n` : "";
      default:
        return "";
    }
  }

  private say(who: string, text: string): string {
    const heading = who === this.speaker ? "" : `\n## ${who}\n`;
    this.speaker = who;
    return `${heading}\n${text}\n`;
  }
}
