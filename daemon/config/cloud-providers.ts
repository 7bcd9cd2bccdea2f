import type { ProviderProfile } from "../../protocol/settings/provider-profile.ts";

export const CLOUD_PROVIDERS: Record<string, ProviderProfile> = {
  bedrock: {
    cloud: "bedrock",
    wire: "anthropic",
    keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
    model: "global.anthropic.claude-opus-5-6",
  },
  vertex: { cloud: "vertex", wire: "anthropic", model: "claude-opus-5-6" },
  foundry: { cloud: "foundry", wire: "anthropic", keyVariable: "ANTHROPIC_FOUNDRY_API_KEY", model: "claude-opus-5-6" },
  azure: { cloud: "azure", wire: "responses", keyVariable: "AZURE_OPENAI_API_KEY", model: "gpt-5.6-sol" },
};
