import type { ProviderProfile } from "../../../protocol/provider-profile.ts";

export const CLOUD_PROVIDERS: Record<string, ProviderProfile> = {};
