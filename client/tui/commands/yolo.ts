import { ASKS } from "../../display/permissions.ts";
import type { Changes } from "./command.ts";
import { change, type SlashCommand, switched } from "./command.ts";

export const yolo: SlashCommand<Changes | "options" | "mode"> = {
  about: "Stop or start asking before edits and commands",
  takes: "[on|off]",
  run(chat, argument) {
    const autoApprove = switched(argument, chat.mode === "yolo");
    chat.options.yolo = false;
    const mode = autoApprove ? "yolo" : chat.mode === "yolo" ? "ask" : chat.mode;
    return change(chat, { autoApprove, mode }, `This session asks ${ASKS[mode]}.`);
  },
};
