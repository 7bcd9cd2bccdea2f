import { splitAttachments } from "../../../protocol/content/attachments.ts";
import type { Params } from "../../sdk/index.ts";
import { asPrompt } from "../session/shell-escape.ts";
import { style } from "../text/theme.ts";
import type { ChatParts, SlashCommand } from "./command.ts";

export const undo: SlashCommand<"hearth" | "session" | "feed" | "surface"> = {
  about: "Take back the last turn's changes to files",
  run: (chat) => takeBack(chat, {}),
};

export async function takeBack(
  chat: ChatParts<"hearth" | "session" | "feed" | "surface">,
  choice: Omit<Params<"session/undo">, "sessionId">,
): Promise<void> {
  const { skipped, prompt } = await chat.hearth.call("session/undo", { ...choice, sessionId: chat.session.id });
  for (const each of skipped) chat.feed.note(`Not undone: ${each}`, style.yellow);
  if (prompt) chat.surface.offer(asPrompt(splitAttachments(prompt).typed));
}
