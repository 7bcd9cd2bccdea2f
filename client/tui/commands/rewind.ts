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

export const rewind: SlashCommand<"hearth" | "session" | "view" | "feed" | "surface"> = {
  about: "Go back to before a prompt: files, conversation or both",
  async run(chat) {
    const { view, surface } = chat;
    const turns = (view.history?.turns ?? [])
      .flatMap(({ prompt, isUndone }) => (prompt && !isUndone ? prompt : []))
      .map(({ turnId, text, at, origin }) => ({
        value: turnId,
        label: printableLine(oneLine(splitAttachments(text).typed, 200)),
        description: origin === "watch" ? `${ago(at)}, from a watch` : ago(at),
      }));
    if (turns.length === 0) throw new Error("There is no turn to go back from.");
    const turnId = await surface.pick("Go back to before", turns.reverse());
    const chosen = turnId && (await surface.pick("Take back", [...CHOICES]));
    const what = CHOICES.find(({ value }) => value === chosen)?.value;
    if (what) await takeBack(chat, { turnId, what });
  },
};
