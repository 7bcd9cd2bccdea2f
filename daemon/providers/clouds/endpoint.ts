import type { Env } from "../../../protocol/environment.ts";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import type { Settings } from "../../../protocol/settings/settings.ts";
import type { Endpoint } from "../common/provider.ts";
import { azure } from "./azure.ts";
import { bedrock } from "./bedrock.ts";
import { foundry } from "./foundry.ts";
import { cloudProvider } from "./provider.ts";
import { vertex } from "./vertex.ts";

const CLOUDS = { bedrock, vertex, foundry, azure };

/** Fails if the address or the credentials are missing. No SDK is loaded before the first request. */
export async function cloudEndpoint(
  name: keyof typeof CLOUDS,
  profile: ProviderProfile,
  settings: Settings,
  env: Env,
): Promise<Endpoint> {
  const cloud = await CLOUDS[name]({ profile, settings, env });
  return {
    provider: settings.provider,
    profile: cloud.profile,
    baseURL: cloud.baseURL,
    credential: { apiKey: settings.apiKey ?? "" },
    headers: profile.headers ?? {},
    env,
    connect: async () => cloudProvider(cloud),
  };
}
