import { MODES } from "../../../protocol/settings/choices.ts";
import { ASKS } from "../../display/permissions.ts";
import type { Changes } from "./command.ts";
import { change, type SlashCommand } from "./command.ts";

/** Yolo is left out, so that no slip of a key turns it on. */
const NEXT = { ask: "accept-edits", "accept-edits": "plan", plan: "ask", yolo: "ask" } as const;

export const mode: SlashCommand<Changes | "surface" | "options" | "mode"> = {
  about: "Choose what is asked: plan, ask, accept-edits or yolo",
  takes: "[MODE|next]",
  async run(chat, argument) {
    const items = MODES.map((value) => ({ value, label: value, description: `Asks ${ASKS[value]}` }));
    const typed = argument === "next" ? NEXT[chat.mode] : argument || (await chat.surface.pick("Mode", items));
    const chosen = MODES.find((each) => each === typed);
    if (typed && !chosen) throw new Error(`The mode must be one of ${MODES.join(", ")}.`);
    if (!chosen) return;
    chat.options.yolo = false;
    await change(chat, { mode: chosen }, `This session asks ${ASKS[chosen]}.`);
  },
};
