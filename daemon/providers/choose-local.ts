import { HearthError } from "../../protocol/errors.ts";
import { describeModels } from "../../protocol/methods/local-servers.ts";
import type { LocalServerKind, ProviderProfile } from "../../protocol/settings/provider-profile.ts";
import { NO_MODEL, type Settings } from "../../protocol/settings/settings.ts";
import type { Endpoint, ModelChoice } from "./common/provider.ts";
import { bestOf } from "./find-servers.ts";
import { OLLAMA_CUTS, rootOf } from "./local/address.ts";
import { LOCAL_SERVERS, modelsAt } from "./local/inventory.ts";
import { isNamed, type LocalModel, type LocalServer } from "./local/server.ts";

const FREE = { input: 0, output: 0 };
const RAISE_SETTING = "Raise contextWindow where you set it; `hearth config` shows where.";

/** Settles the model and its limits by what the server reports. Nothing comes back if another program answers there. */
export async function chooseLocally(
  { settings, endpoint, warnings }: ModelChoice,
  kind: LocalServerKind,
  { signal, isModelChosen }: { signal: AbortSignal; isModelChosen: boolean },
): Promise<ModelChoice | undefined> {
  const server = LOCAL_SERVERS[kind];
  const wanted = settings.model === NO_MODEL ? undefined : settings.model;
  const patience = AbortSignal.any([signal, AbortSignal.timeout(settings.firstByteSeconds * 1000)]);
  const models = await modelsAt(endpoint, kind, { wanted, signal: patience });
  if (!models) return undefined;

  const where = `${server.label} at ${rootOf(endpoint.baseURL)}`;
  const named = models.find((each) => isNamed(each, wanted));
  // A hosted provider's default model is not one that the user asked this server for.
  const isRequired = wanted !== undefined && isModelChosen;
  const model = named ?? models.find(({ isOnlyModel }) => isOnlyModel) ?? (isRequired ? undefined : bestOf(models));
  if (!model) {
    const lack = isRequired ? `no model ${wanted}` : "no local model that is known to have tools";
    const wayOut = `Name another with --model.${isRequired ? "" : ` ${server.toInstall}`}`;
    throw new HearthError("BadConfig", `${where} has ${lack}. It has ${describeModels(models)}. ${wayOut}`);
  }

  const name = named ? settings.model : model.name;
  const wire = kind === "ollama" ? (settings.providers[settings.provider]?.wire ?? "ollama") : endpoint.profile.wire;
  const cuts = kind === "ollama" && wire !== "ollama";
  const contextWindow = cuts ? settings.contextWindow : windowOf(model, settings, endpoint);
  const isNarrowedBySetting = (settings.contextWindow ?? Infinity) < (model.window ?? Infinity);
  const prices = model.isRemote ? settings.prices : { [name]: FREE, ...settings.prices };
  return {
    settings: { ...settings, model: name, contextWindow, prices },
    endpoint: withProfile(endpoint, { ...model.quirks, ...endpoint.profile, server: kind, wire }),
    warnings: [...warnings, ...doubtsAbout(model, server, settings), ...(cuts && wire !== "chat" ? [OLLAMA_CUTS] : [])],
    picked: named ? undefined : `Using ${name} on ${where}${isRequired ? `, which does not serve ${wanted}` : ""}.`,
    toWiden: isNarrowedBySetting ? RAISE_SETTING : server.toWiden,
  };
}

function windowOf({ window, usualWindow }: LocalModel, settings: Settings, { env }: Endpoint): number | undefined {
  const usual = usualWindow && Math.max(usualWindow, Number(env.OLLAMA_CONTEXT_LENGTH) || 0);
  const wanted = settings.contextWindow ?? usual;
  return wanted && window ? Math.min(wanted, window) : (wanted ?? window);
}

/** The OpenAI formats take an address that ends in `/v1`, and the other two add their own paths. */
function withProfile(endpoint: Endpoint, profile: ProviderProfile): Endpoint {
  const root = rootOf(endpoint.baseURL);
  return {
    ...endpoint,
    profile,
    baseURL: profile.wire === "anthropic" || profile.wire === "ollama" ? root : `${root}/v1`,
  };
}

function doubtsAbout({ name, hasTools, window }: LocalModel, server: LocalServer, settings: Settings): string[] {
  const { contextWindow = 0 } = settings;
  return [
    hasTools === false && `${server.label} says that ${name} has no tools, so it may be unable to work on files.`,
    window && window < contextWindow && `contextWindow is ${contextWindow}, but ${name} has room for only ${window}.`,
  ].filter((doubt) => typeof doubt === "string");
}
