import { HearthError, isError } from "../../protocol/errors.ts";
import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import { NO_MODEL, type SessionSettings, type Settings } from "../../protocol/settings/settings.ts";
import { unlessAborted } from "../../tools/unless-aborted.ts";
import { OLLAMA_MODEL } from "../config/built-in-providers.ts";
import type { Config, SettingsScope } from "../config/config.ts";
import { profileOf } from "../config/provider-settings.ts";
import { type ModelChoice, ModelError } from "./common/provider.ts";
import { listModels, resolveEndpoint } from "./endpoint.ts";
import { usuallyAt } from "./local/address.ts";

const MOST_NAMED = 12;
/** For a caller that only shows the choice. A turn waits as long as its settings say. */
const PATIENCE_MS = 10_000;

/** An agent's own part of its provider's profile. */
export type Tuning = Pick<ProviderProfile, "temperature" | "headers">;

/**
 * Settles where a turn's requests go, and to which model. With a key and a model it sends nothing. Otherwise it asks
 * the servers on this machine, or the provider, what they have.
 */
export async function chooseModel(
  config: Config,
  scope: SettingsScope,
  changes?: SessionSettings,
  signal?: AbortSignal,
  tuning: Tuning = {},
): Promise<ModelChoice> {
  const { settings: resolved, sources, warnings } = config.resolveFor(scope, changes);
  const settings = tuned(resolved, tuning);
  try {
    // A cloud's credentials can take a minute to find.
    const endpoint = await unlessAborted(resolveEndpoint(settings, scope.env), signal);
    const isModelChosen = Boolean(sources.model ?? settings.providers[settings.provider]?.model);
    return await settle({ settings, warnings, endpoint }, isModelChosen, signal ?? AbortSignal.timeout(PATIENCE_MS));
  } catch (error) {
    if (!isError(error, "NoCredentials") || sources.provider) throw error;
    const { pickServer, surveyServers, whyNonePicked } = await import("./find-servers.ts");
    const wanted = sources.model ? settings.model : undefined;
    const survey = await surveyServers(config, scope);
    const { server, model } = pickServer(survey.servers, wanted) ?? {};
    if (!server || !model) throw new HearthError("NoCredentials", `${error.message}\n${whyNonePicked(survey, wanted)}`);
    const choice = await chooseModel(
      config,
      scope,
      { ...changes, provider: server.provider, model: model.name },
      signal,
      tuning,
    );
    return { ...choice, picked: `No API key is set, so using ${model.name} on ${server.label} at ${server.address}.` };
  }
}

function tuned(settings: Settings, { temperature, headers }: Tuning): Settings {
  if (temperature === undefined && !headers) return settings;
  const { provider, providers } = settings;
  const usual = profileOf(provider, settings);
  const all = Object.entries({ ...usual.headers }).concat(Object.entries({ ...headers }));
  const own = {
    ...providers[provider],
    temperature: temperature ?? usual.temperature,
    headers: Object.fromEntries(all.map(([name, value]) => [name.toLowerCase(), value])),
  };
  return { ...settings, providers: { ...providers, [provider]: own } };
}

/** Fails if a turn would have no key or no model. A server that is down is left to the turn, which retries. */
export async function requireModel(config: Config, scope: SettingsScope, changes?: SessionSettings): Promise<void> {
  await chooseModel(config, scope, changes).catch(unlessFromServer);
}

async function settle(choice: ModelChoice, isModelChosen: boolean, signal: AbortSignal): Promise<ModelChoice> {
  const { profile, baseURL } = choice.endpoint;
  const likely = usuallyAt(baseURL);
  // Gateways listen at the other two ports too, and whoever has a key for one should not wait for a question.
  const kind = profile.server ?? (likely === "ollama" || !choice.settings.apiKey ? likely : undefined);
  const local = kind && (await import("./choose-local.ts")).chooseLocally(choice, kind, { signal, isModelChosen });
  // A port only suggests a program, so there a failure is left to the request itself.
  const settled = await (profile.server ? local : local?.catch(unlessFromServer));
  return settled ?? (choice.settings.model === NO_MODEL ? onlyModelOf(choice) : choice);
}

function unlessFromServer(error: unknown): undefined {
  if (!(error instanceof ModelError)) throw error;
}

async function onlyModelOf(choice: ModelChoice): Promise<ModelChoice> {
  const { settings, endpoint } = choice;
  const { provider } = settings;
  const lead = `${provider} has no default model. Name one with --model`;
  const models = await listModels(settings, endpoint.env).catch((error: unknown) => {
    throw error instanceof ModelError
      ? new HearthError("BadConfig", `${lead}. It lists none: ${error.message}`)
      : error;
  });
  const [model] = models;
  if (model && models.length === 1) {
    return { ...choice, settings: { ...settings, model }, picked: `Using ${model}, the only model of ${provider}.` };
  }
  if (provider === "ollama") return { ...choice, settings: { ...settings, model: OLLAMA_MODEL } };
  const few = models.length > 0 && models.length <= MOST_NAMED;
  throw new HearthError(
    "BadConfig",
    few ? `${lead}: ${models.join(", ")}.` : `${lead}; \`hearth models --provider ${provider}\` lists them.`,
  );
}
