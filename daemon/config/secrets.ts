import type { Env } from "../../protocol/environment.ts";
import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { BUILT_IN_PROVIDERS } from "./built-in-providers.ts";

const OTHER_KEY_VARIABLES = [
  "HEARTH_API_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "ANTHROPIC_CUSTOM_HEADERS",
  "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
  "AZURE_OPENAI_AD_TOKEN",
];

function mask(secret: string): string {
  return secret.length >= 20 ? `…${secret.slice(-4)}` : "…";
}

export function maskSettings(settings: Settings): Settings {
  const providers = mapValues(settings.providers, maskProfile);
  const braveKey = settings.braveKey && mask(settings.braveKey);
  const webhookURL = settings.webhookURL?.replace(/\/\/.*/, "//…");
  const forgeTokens = settings.forgeTokens && mapValues(settings.forgeTokens, mask);
  return {
    ...settings,
    providers,
    forgeTokens,
    braveKey,
    webhookURL,
    apiKey: settings.apiKey && mask(settings.apiKey),
  };
}

function maskProfile({ apiKey, headers, ...rest }: ProviderProfile): ProviderProfile {
  return { ...rest, apiKey: apiKey && mask(apiKey), headers: headers && mapValues(headers, mask) };
}

function mapValues<Value>(record: Record<string, Value>, change: (value: Value) => Value): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
}

/** The client's environment as commands get it. */
export function commandEnv(env: Env, settings: Settings): Env {
  if (settings.passKeysToCommands) return env;
  const profiles = [...Object.values(BUILT_IN_PROVIDERS), ...Object.values(settings.providers)];
  const withheld = new Set([...OTHER_KEY_VARIABLES, ...profiles.map((profile) => profile.keyVariable)]);
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !withheld.has(name) && value !== settings.braveKey),
  );
}
