import type { ExportFormat } from "../../../protocol/methods/logs.ts";
import { plural } from "../../../protocol/text.ts";
import { type ConversationEvent, type Counts, count } from "../common/conversation.ts";
import type { Log } from "../common/log.ts";

/** Keeps count of what a family of logs holds and a format has no place for. */
export class LeftOut {
  private readonly counts: Counts = new Map();
  private readonly kinds = new Set<string>();

  constructor(private readonly format: ExportFormat) {}

  /** The same log, whose first reading is counted. */
  watching(log: Log): Log {
    const uncounted = [this];
    const watched = (child: Log): Log => this.watching(child);
    return {
      ...log,
      async *events() {
        const counter = uncounted.pop();
        for await (const event of log.events()) {
          counter?.note(event);
          yield event;
        }
      },
      async *subAgents() {
        for await (const child of log.subAgents()) yield watched(child);
      },
    };
  }

  add(kind: string): void {
    this.kinds.add(kind);
  }

  list(): string[] {
    return [...[...this.counts].map(([what, number]) => plural(number, what)), ...this.kinds];
  }

  private note(event: ConversationEvent): void {
    const { format, counts } = this;
    if (event.type === "tool.finished" && event.diff) this.add("the undo journal");
    if (format === "hearth") return;
    if (event.type === "prefix.frozen") this.add("the system prompt and tool definitions");
    if (event.type === "approval.requested") count(counts, "approval");
    for (const { type } of event.type === "assistant.message" ? event.blocks : []) {
      if (type === "thinking") count(counts, "thinking block");
      else if (type !== "text" && type !== "tool_call") count(counts, "provider-specific block");
    }
    if (format !== "markdown") {
      if (event.type === "session.undone" && event.what !== "files")
        count(counts, "rewound turn", event.turnIds.length);
      return;
    }
    if ("images" in event && event.images?.length && event.type !== "prompt.queued")
      count(counts, "image", event.images.length);
    if (event.type === "tool.finished") this.add("the calls' full input and output");
    if (event.type === "context.added") this.add("notices to the model");
  }
}
