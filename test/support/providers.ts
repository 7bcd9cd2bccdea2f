import { BUILT_IN_PROVIDERS } from "../../daemon/config/built-in-providers.ts";
import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { type HarnessOptions, startHearth } from "./harness.ts";
import { ofType, YOLO } from "./sessions.ts";

/** A harness in which every provider, built in or in `own`, is the scripted model. Each key is `key-of-NAME`. */
export async function startProviders(options: HarnessOptions = {}, own: Record<string, ProviderProfile> = {}) {
  const h = await startHearth(options);
  const names = Object.keys({ ...BUILT_IN_PROVIDERS, ...own }).filter((name) => name !== "anthropic");
  const profiles = names.map((name) => {
    const { wire, keyVariable } = BUILT_IN_PROVIDERS[name] ?? {};
    return [name, { wire, baseURL: `${h.model.url}/v1`, apiKey: keyVariable && `key-of-${name}`, ...own[name] }];
  });
  h.writeConfig({ providers: Object.fromEntries(profiles) });
  const hearth = await h.connect();
  return {
    h,
    model: h.model,
    open: (provider: string, settings: SessionSettings = {}) =>
      hearth.createSession({ cwd: h.project, settings: { ...YOLO, provider, ...settings } }),
    notices: async ({ id }: { id: string }) => ofType(await h.events(id), "notice").map((notice) => notice.text),
  };
}
