import { homeShort } from "../../display/sessions.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const login: SlashCommand<"hearth" | "status" | "feed" | "surface" | "refreshStatus"> = {
  about: "Save a provider's key, or a forge's token",
  takes: "[PROVIDER|HOST]",
  async run(chat, argument) {
    const { hearth, status, feed, surface } = chat;
    if (!surface.askSecret) throw new Error("This terminal cannot hide a key. Run hearth login < key.txt instead.");
    const { providers } = await hearth.call("providers/list", {});
    const keyed = providers.filter(({ keyVariable }) => keyVariable).map(({ name }) => ({ value: name, label: name }));
    const name = argument || (await surface.pick("Log in to", keyed));
    if (!name) return;
    const isProvider = providers.some((provider) => provider.name === name);
    if (!isProvider && !/[.:]/.test(name) && !Object.hasOwn(status.settings.forges ?? {}, name))
      throw new Error("There is no such provider. /login alone lists them; a forge goes by its host.");
    const what = isProvider ? "key" : "token";
    const secret = await surface.askSecret(`The ${what} for ${name}`);
    if (!secret) return feed.note("Nothing was saved.");
    const { path, warnings } = await (isProvider
      ? hearth.call("auth/login", { provider: name, apiKey: secret })
      : hearth.call("auth/forge", { host: name, token: secret }));
    feed.note(`Saved the ${what} for ${name} in ${homeShort(path)}.`);
    for (const warning of warnings) feed.note(warning, style.yellow);
    await chat.refreshStatus();
  },
};
