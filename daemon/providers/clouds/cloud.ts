import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import type { Settings } from "../../../protocol/settings/settings.ts";
import type { Provider } from "../common/provider.ts";

type Place = "region" | "project" | "resource";

/** What one client has chosen. `settings` are resolved ones, whose key and base URL are those of their provider. */
export interface Choice {
  profile: ProviderProfile;
  settings: Settings;
  env: Env;
}

/** Credentials that may run out, and are therefore asked for before each request. */
export interface Source<Value> {
  get(): Promise<Value>;
  /** The cloud refused them, so the next `get` looks again. */
  forget?(): void;
}

/** A cloud whose address is known, and for which there are credentials. */
export interface Cloud {
  baseURL: string;
  profile: ProviderProfile;
  /** What to do when the cloud refuses the credentials. */
  advice: string;
  forget: Source<unknown>["forget"];
  /** The SDK's client for one request, with the values that must stay out of its errors. */
  open(model?: string): Promise<{ provider: Provider; secrets: (string | undefined)[] }>;
}

/** The profile's own value, else the first of the variables that is set. It goes into an address, so it is checked. */
export function placeOf(key: Place, variables: string[], { profile, env }: Choice): string | undefined {
  const name = variables.find((each) => env[each]?.trim());
  const value = profile[key] ?? (name && env[name]?.trim());
  return value ? checkedPlace(key, value, `$${name}`) : undefined;
}

export function checkedPlace(key: Place, value: string, origin: string): string {
  if ((key === "project" ? /^[\w.:-]+$/ : /^[\w-]+$/).test(value)) return value;
  throw new HearthError("BadConfig", `${origin} must hold the name of a ${key} and nothing else.`);
}

export function missingPlace(key: Place, variable: string, { settings }: Choice): never {
  const { provider } = settings;
  throw new HearthError(
    "BadConfig",
    `${provider} has no ${key}. Set ${variable}, or run: hearth config set providers.${provider}.${key} NAME`,
  );
}
