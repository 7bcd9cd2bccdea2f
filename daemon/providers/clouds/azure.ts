import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import { BUILT_IN_PROVIDERS } from "../../config/built-in-providers.ts";
import { type Endpoint, ModelError, type Provider } from "../common/provider.ts";
import { type Choice, type Cloud, missingPlace, placeOf } from "./cloud.ts";
import { microsoftAccess } from "./microsoft.ts";

/** Azure OpenAI's v1 API, for which Microsoft prescribes OpenAI's usual client. It needs no `api-version`. */
export async function azure(choice: Choice): Promise<Cloud> {
  const { settings, env } = choice;
  const baseURL = apiURL(settings.baseURL ?? resourceURL(choice));
  const profile = withOpenAiQuirks(choice.profile, settings.model);
  const { get, forget, isKey, advice } = await microsoftAccess(choice, "AZURE_OPENAI_AD_TOKEN");
  return {
    baseURL,
    profile,
    advice,
    forget,
    async open() {
      const { token } = await get();
      // A gateway in front of Azure reads a key only from this header.
      const headers = { ...(isKey && { "api-key": token }), ...profile.headers };
      const endpoint = { provider: settings.provider, profile, baseURL, credential: { apiKey: token }, headers, env };
      return { provider: await deploymentProvider(endpoint), secrets: [token] };
    },
  };
}

function resourceURL(choice: Choice): string {
  const resource = placeOf("resource", [], choice) ?? missingPlace("resource", "AZURE_OPENAI_ENDPOINT", choice);
  return `https://${resource}.openai.azure.com`;
}

/** The portal shows a resource's address with no path, or with all of a request's. */
function apiURL(address: string): string {
  const { origin, pathname } = new URL(address);
  const path = pathname.replace(/\/+$/, "");
  return origin + (path.endsWith("/v1") ? path : `${path.replace(/\/openai(\/.*)?$/, "")}/openai/v1`);
}

/** A deployment such as `team-gpt-5.6` has the quirks of the model in its name. The user's own outweigh them. */
function withOpenAiQuirks(profile: ProviderProfile, deployment: string): ProviderProfile {
  const { promptCacheKey, byModel = {} } = BUILT_IN_PROVIDERS.openai ?? {};
  const start = /^(.*?)\b(gpt-\d|o\d\b)/.exec(deployment.replaceAll("_", "-"))?.[1]?.length ?? 0;
  const known = Object.entries(byModel).flatMap(([model, quirks]) => {
    const unset = Object.fromEntries(Object.entries(quirks).filter(([quirk]) => !(quirk in profile)));
    return [model, deployment.slice(0, start) + model].map((name) => [name, unset]);
  });
  return { promptCacheKey, ...profile, byModel: { ...Object.fromEntries(known), ...profile.byModel } };
}

async function deploymentProvider(endpoint: Endpoint): Promise<Provider> {
  const provider =
    endpoint.profile.wire === "chat"
      ? (await import("../openai/chat/provider.ts")).chatProvider(endpoint)
      : (await import("../openai/responses/provider.ts")).responsesProvider(endpoint);
  return {
    ...provider,
    // Azure's list holds what could be deployed, not what can be asked for. Asking still tests the credentials.
    async listModels(signal) {
      await provider.listModels(signal);
      const { host } = new URL(endpoint.baseURL);
      throw new ModelError("fatal", `${host} answers, but has no list of deployments. Its portal shows their names.`);
    },
  };
}
