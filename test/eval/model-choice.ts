import { Config } from "../../daemon/config/config.ts";
import { resolveEndpoint } from "../../daemon/providers/endpoint.ts";
import type { Env } from "../../protocol/environment.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { addressOf } from "../../protocol/wire/address.ts";

/** The model that `hearth run` would use, and what a scratch daemon needs to reach it. Throws if there is no key. */
export async function chooseModel(chosen: SessionSettings, env: Env) {
  const { settings } = new Config(addressOf(env).home).resolveFor({ env }, chosen);
  const { baseURL } = await resolveEndpoint(settings, env);
  const { provider, model, effort, prices, contextWindow, denyPaths } = settings;
  const providers = { [provider]: { ...settings.providers[provider], apiKey: undefined } };
  return {
    name: { provider, model, effort, host: new URL(baseURL).host },
    config: { provider, providers, model, effort, prices, contextWindow, denyPaths },
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => name.startsWith("ANTHROPIC_"))),
      HEARTH_API_KEY: settings.apiKey,
      HEARTH_BASE_URL: settings.baseURL,
    },
  };
}

export type ModelChoice = Awaited<ReturnType<typeof chooseModel>>;
