import { printableLine } from "../../display/printable.ts";
import type { Changes, ChatParts } from "./command.ts";
import { change, fromNextTurn, type SlashCommand } from "./command.ts";

export const model: SlashCommand<Changes | "hearth" | "status" | "surface" | "isBusy"> = {
  about: "Choose the model, or a provider and its model",
  takes: "[PROVIDER] [NAME]",
  async run(chat, argument) {
    const { providers } = await chat.hearth.call("providers/list", {});
    const [first = "", second] = argument.split(/\s+/);
    const isProvider = second !== undefined || providers.some(({ name }) => name === first);
    const provider = isProvider ? first : chat.status.settings.provider;
    const name = (isProvider ? second : first) || (await pick(chat, provider));
    if (!name) return;
    const settings = { provider, model: name };
    await chat.hearth.call("auth/require", { cwd: chat.status.info.cwd, sessionId: chat.session.id, settings });
    await change(chat, settings, `The model is ${name} on ${provider}${fromNextTurn(chat)}.`);
  },
};

async function pick(chat: ChatParts<"hearth" | "status" | "surface">, provider: string): Promise<string | undefined> {
  const { models } = await chat.hearth.call("models/list", { provider });
  const inUse = chat.status.settings.model;
  const items = models.map((value) => ({
    value,
    label: printableLine(value),
    description: value === inUse ? "in use" : "",
  }));
  return chat.surface.pick(`Models of ${provider}`, items);
}
