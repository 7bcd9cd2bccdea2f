import { splitAttachments } from "../../../protocol/content/attachments.ts";
import { ago, oneLine } from "../../../protocol/text.ts";
import { printableLine } from "../../display/printable.ts";
import type { SlashCommand } from "./command.ts";
import { takeBack } from "./undo.ts";

const CHOICES = [
  { value: "both", label: "Files and conversation" },
  { value: "conversation", label: "Conversation only" },
  { value: "files", label: "Files only" },
] as const;

export const rewind: SlashCommand<"hearth" | "session" | "events" | "feed" | "surface"> = {
  about: "Go back to before a prompt: files, conversation or both",
  async run(chat) {
    const { events, surface } = chat;
    const gone = new Set(
      events.flatMap((event) => (event.type === "session.undone" && event.what !== "files" ? event.turnIds : [])),
    );
    const turns = events
      .filter((event) => event.type === "user.message")
      .filter(({ turnId, promptId }) => turnId === promptId && !gone.has(turnId))
      .map(({ turnId, text, at }) => ({
        value: turnId,
        label: printableLine(oneLine(splitAttachments(text).typed, 200)),
        description: ago(at),
      }));
    if (turns.length === 0) throw new Error("There is no turn to go back from.");
    const turnId = await surface.pick("Go back to before", turns.reverse());
    const chosen = turnId && (await surface.pick("Take back", [...CHOICES]));
    const what = CHOICES.find(({ value }) => value === chosen)?.value;
    if (what) await takeBack(chat, { turnId, what });
  },
};
