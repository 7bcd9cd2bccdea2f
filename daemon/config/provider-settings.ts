import type { Env } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import { INFERRED } from "../../protocol/settings/choices.ts";
import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { BUILT_IN_PROVIDERS } from "./built-in-providers.ts";

export interface Sourced {
  value: string;
  source: string;
}

/** What the user has set up for one provider, and for no other. */
export interface OwnSettings {
  apiKey?: Sourced;
  baseURL?: Sourced;
}

const URL_VARIABLES = new Map([
  ["anthropic", ["ANTHROPIC_BASE_URL"]],
  ["openai", ["OPENAI_BASE_URL"]],
  ["bedrock", ["ANTHROPIC_BEDROCK_BASE_URL", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"]],
  ["vertex", ["ANTHROPIC_VERTEX_BASE_URL"]],
  ["foundry", ["ANTHROPIC_FOUNDRY_BASE_URL"]],
  ["azure", ["AZURE_OPENAI_ENDPOINT"]],
]);

/** Anthropic first, then the other built-in ones, then the user's own. */
export function providerNames({ providers }: Pick<Settings, "providers">): string[] {
  return [...new Set(["anthropic", ...Object.keys(BUILT_IN_PROVIDERS), ...Object.keys(providers)])];
}

export function profileOf(name: string, settings: Pick<Settings, "providers">): ProviderProfile {
  const names = providerNames(settings);
  if (names.includes(name)) return { ...builtInFor(name, settings.providers[name]), ...settings.providers[name] };
  throw new HearthError(
    "BadConfig",
    `There is no provider ${name}. Choose one of ${names.join(", ")}, or add it: hearth config set providers.${name}.baseURL URL`,
  );
}

/**
 * The built-in profile that the user's entry adds to. An entry with a cloud's name that gives an address or a wire,
 * and nothing that only a cloud has, is a server of the user's own, as it was before that cloud was built in.
 */
function builtInFor(name: string, own: ProviderProfile = {}): ProviderProfile | undefined {
  const builtIn = BUILT_IN_PROVIDERS[own.cloud ?? name];
  const isOwnServer = (own.baseURL ?? own.wire) && !(own.cloud ?? own.region ?? own.project ?? own.resource);
  return builtIn?.cloud && isOwnServer ? undefined : builtIn;
}

export function variable(env: Env, name: string | undefined): Sourced | undefined {
  return name ? sourced(env[name]?.trim(), `$${name}`) : undefined;
}

export function sourced(value: string | undefined, source: string): Sourced | undefined {
  return value ? { value, source } : undefined;
}

/** `saved` is the user's config file, at `path`. Its top-level `apiKey` and `baseURL` are Anthropic's. */
export function ownSettings(name: string, saved: Settings, path: string, env: Env): OwnSettings {
  const own = saved.providers[name];
  const isAnthropic = name === "anthropic";
  const inFile = (key: keyof OwnSettings) => sourced(own?.[key] ?? (isAnthropic ? saved[key] : undefined), path);
  const urlVariables = builtInFor(name, own) && URL_VARIABLES.get(name);
  return {
    apiKey:
      variable(env, profileOf(name, saved).keyVariable) ??
      inFile("apiKey") ??
      (isAnthropic ? variable(env, "ANTHROPIC_AUTH_TOKEN") : undefined),
    baseURL: urlVariables?.map((each) => variable(env, each)).find(Boolean) ?? inFile("baseURL"),
  };
}

/** The first provider that has a key, or else the first that has a base URL, or else a cloud. */
export function inferProvider(saved: Settings, path: string, env: Env): Sourced | undefined {
  // An entry that has taken a cloud's name keeps its place among the user's own.
  const builtIn = providerNames(saved).filter(
    (name) => builtInFor(name, saved.providers[name]) && name in BUILT_IN_PROVIDERS,
  );
  const names = [...new Set([...builtIn, ...Object.keys(saved.providers)])];
  const isCloud = (name: string): boolean => profileOf(name, saved).cloud !== undefined;
  const all = names.filter((name) => !isCloud(name)).map((name) => ({ name, ...ownSettings(name, saved, path, env) }));
  // HEARTH_API_KEY would be sent in place of a provider's own key, so such a key says nothing of where it belongs.
  const keyed = variable(env, "HEARTH_API_KEY") ? all.slice(0, 1) : all;
  const found = keyed.find((each) => each.apiKey) ?? all.find((each) => each.baseURL);
  const clue = found?.apiKey ?? found?.baseURL;
  if (found && clue) return { value: found.name, source: `${INFERRED} ${clue.source}` };
  return inferCloud(names.filter(isCloud), saved, path, env);
}

/** A cloud's key is often set for other programs, so a cloud in the config file comes first. */
function inferCloud(clouds: string[], saved: Settings, path: string, env: Env): Sourced | undefined {
  if (variable(env, "HEARTH_API_KEY") ?? variable(env, "HEARTH_BASE_URL")) return undefined;
  const written = clouds.find((name) => saved.providers[name]);
  if (written) return { value: written, source: `${INFERRED} ${path}` };
  for (const name of clouds) {
    const { apiKey } = ownSettings(name, saved, path, env);
    if (apiKey) return { value: name, source: `${INFERRED} ${apiKey.source}` };
  }
  return undefined;
}

/** Anthropic's keys can be told by their form, and are of no use on another wire or in a cloud. */
export function isAnothersKey(key: string, profile: ProviderProfile): boolean {
  return key.startsWith("sk-ant-") && (profile.wire !== "anthropic" || profile.cloud !== undefined);
}
