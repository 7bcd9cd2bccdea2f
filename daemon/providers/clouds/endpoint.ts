import type { Env } from "../../../protocol/environment.ts";
import { HearthError } from "../../../protocol/errors.ts";
import type { ProviderProfile } from "../../../protocol/provider-profile.ts";
import type { Settings } from "../../../protocol/settings.ts";
import type { Endpoint } from "../provider.ts";

export async function cloudEndpoint(
  cloud: NonNullable<ProviderProfile["cloud"]>,
  _profile: ProviderProfile,
  _settings: Settings,
  _env: Env,
): Promise<Endpoint> {
  throw new HearthError("BadConfig", `This build cannot reach ${cloud}.`);
}
