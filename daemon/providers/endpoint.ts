import { existsSync } from "node:fs";
import type { Env } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../protocol/settings/settings.ts";
import { profileOf } from "../config/provider-settings.ts";
import { profileCredentials } from "./anthropic/credentials.ts";
import { type Endpoint, keyAdvice, ModelError, type ModelRequest, type Provider } from "./common/provider.ts";
import { proxyFor } from "./common/proxy.ts";
import { forWire } from "./for-wire.ts";
import { addressOf, isLoopback, usuallyAt } from "./local/address.ts";

const SHORTEST_REAL_KEY = 8;
const LIST_SECONDS = 20;
/** The least that every provider takes as a limit. */
const CHECK_TOKENS = 16;

const WIRES = {
  anthropic: async () => (await import("./anthropic/provider.ts")).anthropicProvider,
  chat: async () => (await import("./openai/chat/provider.ts")).chatProvider,
  ollama: async () => (await import("./ollama/provider.ts")).ollamaProvider,
  responses: async () => (await import("./openai/responses/provider.ts")).responsesProvider,
};

/** `settings` are resolved ones, whose key and base URL are those of their provider. */
export async function resolveEndpoint(settings: Settings, env: Env): Promise<Endpoint> {
  const { provider, apiKey } = settings;
  const profile = profileOf(provider, settings);
  if (profile.cloud) return (await import("./clouds/endpoint.ts")).cloudEndpoint(profile.cloud, profile, settings, env);
  const baseURL = settings.baseURL ?? profile.baseURL ?? (profile.server && addressOf(profile.server, env));
  if (!baseURL) {
    throw new HearthError(
      "BadConfig",
      `${provider} has no address. Run: hearth config set providers.${provider}.baseURL URL`,
    );
  }
  // Many of the servers that stand in for OpenAI want no key, and all speak chat completions.
  const isStandIn = provider === "openai" && new URL(baseURL).hostname !== "api.openai.com";
  const own = settings.providers.openai;
  if (isStandIn && !speaksResponses(baseURL) && own?.wire !== "responses") {
    Object.assign(profile, { wire: "chat", promptCacheKey: false }, own);
  }
  // A limit that the user chose is one that their server takes. The default, or what is left of the window, may not be.
  if (settings.maxTokens !== DEFAULT_SETTINGS.maxTokens) profile.maxOutputTokens ??= settings.maxTokens;
  const headers = { ...(provider === "anthropic" && customHeaders(env)), ...profile.headers };
  const isDirect = profile.server && isLoopback(baseURL);
  const base = { provider, profile, baseURL, headers, env: isDirect ? { ...env, no_proxy: "*" } : env };
  if (apiKey || isStandIn || !profile.keyVariable) return { ...base, credential: { apiKey: apiKey ?? "" } };

  const found = provider === "anthropic" && (await profileCredentials(env, baseURL));
  // Ollama, llama.cpp and LM Studio speak Anthropic's format too, and want no key.
  if (!found && usuallyAt(baseURL)) return { ...base, credential: { apiKey: "" } };
  if (!found) {
    const login = provider === "anthropic" ? "hearth login" : `hearth login ${provider}`;
    throw new HearthError(
      "NoCredentials",
      `No API key was found for ${provider}. Run \`${login}\`, or set ${profile.keyVariable}.`,
    );
  }
  return {
    ...base,
    credential: found.credential,
    headers: { ...headers, ...found.headers },
    baseURL: settings.baseURL ?? found.baseURL ?? baseURL,
  };
}

/** OpenAI's and Azure's own hosts, where newer models take tools together with an effort only through Responses. */
function speaksResponses(baseURL: string): boolean {
  const { hostname, pathname } = new URL(baseURL);
  const isAzure = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)$/.test(hostname);
  return hostname.endsWith(".api.openai.com") || (isAzure && /^\/openai\/v1\/*$/.test(pathname));
}

/** One `Name: value` a line. Anthropic's SDK would look for these in the daemon's own environment. */
function customHeaders(env: Env): Record<string, string> {
  const lines = [...(env.ANTHROPIC_CUSTOM_HEADERS ?? "").matchAll(/^([^:\n]*):(.*)/gm)];
  return Object.fromEntries(lines.map(([, name = "", value = ""]) => [name.trim(), value.trim()]));
}

/** `secrets` are kept out of its errors, as the key is. */
export async function openProvider(endpoint: Endpoint, secrets: string[] = []): Promise<Provider> {
  checkSendable(endpoint);
  const provider = await (endpoint.connect?.() ??
    WIRES[endpoint.profile.wire ?? "chat"]().then((open) => open(endpoint)));
  const explain = (error: unknown): never => {
    const { credential } = endpoint;
    if (error instanceof ModelError && error.kind === "auth") error.wayOut ??= keyAdvice(endpoint);
    // Some servers quote the key in their errors, and errors go into the log.
    if (error instanceof Error && "apiKey" in credential && credential.apiKey.length >= SHORTEST_REAL_KEY) {
      error.message = error.message.replaceAll(credential.apiKey, "[key]");
    }
    for (const secret of secrets.filter(({ length }) => length >= SHORTEST_REAL_KEY))
      if (error instanceof Error) error.message = error.message.replaceAll(secret, "[header]");
    throw error;
  };
  const warm = provider.warm?.bind(provider);
  return {
    complete: (request, listener) => provider.complete(forWire(request, endpoint.profile), listener).catch(explain),
    warm: warm && ((request, signal) => warm(forWire(request, endpoint.profile), signal).catch(explain)),
    contextWindow: provider.contextWindow?.bind(provider),
    listModels: (signal) => provider.listModels(signal).catch(explain),
  };
}

export async function listModels(settings: Settings, env: Env): Promise<string[]> {
  const endpoint = await resolveEndpoint(settings, env);
  const provider = await openProvider(endpoint);
  const signal = AbortSignal.timeout(LIST_SECONDS * 1000);
  return provider.listModels(signal).catch((error: unknown) => {
    const silence = `${new URL(endpoint.baseURL).host} did not answer in ${LIST_SECONDS} seconds.`;
    throw signal.aborted ? new ModelError("transient", silence) : error;
  });
}

/** Fails with the provider's own error if it rejects the key in `settings`. */
export async function checkKey(settings: Settings, env: Env): Promise<void> {
  const endpoint = await resolveEndpoint(settings, env);
  if (!endpoint.profile.listsModelsPublicly) return void (await listModels(settings, env));
  const request: ModelRequest = {
    purpose: "reply",
    prefix: { system: "Answer in one word.", tools: [], serverSearch: false },
    messages: [{ role: "user", parts: [{ type: "text", text: "Ready?" }] }],
    settings: { ...settings, effort: "low", firstByteSeconds: LIST_SECONDS, streamIdleSeconds: LIST_SECONDS },
    affordable: CHECK_TOKENS,
  };
  await (await openProvider(endpoint)).complete(request, { signal: new AbortController().signal, onDelta() {} });
}

/** Inside an SDK these faults would look like a failed connection, and be retried. */
function checkSendable({ provider, baseURL, credential, headers, env }: Endpoint): void {
  const url = new URL(baseURL);
  proxyFor(url, env);
  const certificates = env.NODE_EXTRA_CA_CERTS;
  if (url.protocol === "https:" && certificates && !existsSync(certificates)) {
    throw new HearthError(
      "BadConfig",
      `NODE_EXTRA_CA_CERTS must be the full path of a file, and ${certificates} is not.`,
    );
  }
  const unsendable = /[^\t -~\x80-\xff]/;
  const refuse = (what: string): never => {
    throw new HearthError("BadConfig", `${what} for ${provider} has a character that cannot be sent. Enter it again.`);
  };
  if ("apiKey" in credential && unsendable.test(credential.apiKey)) refuse("The key");
  for (const [name, value] of Object.entries(headers)) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || unsendable.test(value)) refuse(`The header "${name}"`);
  }
}
