import { EFFORTS } from "../../../protocol/settings/choices.ts";
import type { Changes } from "./command.ts";
import { change, fromNextTurn, type SlashCommand } from "./command.ts";

export const effort: SlashCommand<Changes | "status" | "surface" | "isBusy"> = {
  about: "Choose how hard the model thinks",
  takes: "[LEVEL]",
  async run(chat, argument) {
    const inUse = chat.status.settings.effort;
    const items = EFFORTS.map((value) => ({ value, label: value, description: value === inUse ? "in use" : "" }));
    const chosen = argument || (await chat.surface.pick("Effort", items));
    const level = EFFORTS.find((each) => each === chosen);
    if (chosen && !level) throw new Error(`The effort must be one of ${EFFORTS.join(", ")}.`);
    if (level) await change(chat, { effort: level }, `The effort is ${level}${fromNextTurn(chat)}.`);
  },
};
