import type { ProviderProfile, Quirks } from "../../protocol/settings/provider-profile.ts";
import { CLOUD_PROVIDERS } from "./cloud-providers.ts";

const UP_TO_HIGH: Quirks = { efforts: ["low", "medium", "high"] };
const UP_TO_XHIGH: Quirks = { efforts: ["low", "medium", "high", "xhigh"] };
const UP_TO_MAX: Quirks = { efforts: ["low", "medium", "high", "xhigh", "max"] };
const OPENAI_REASONING: Quirks = { ...UP_TO_HIGH, takesTemperature: false, maxTokensField: "max_completion_tokens" };
const NO_REASONING: Quirks = { efforts: [], takesTemperature: true };

/** Preferred where Ollama has it, and assumed where Ollama cannot be asked. */
export const OLLAMA_MODEL = "gpt-oss:20b";

/** With no provider chosen, the first whose key is set is used. `docs/reference/model-apis.md` explains the quirks. */
export const BUILT_IN_PROVIDERS: Record<string, ProviderProfile> = {
  anthropic: {
    wire: "anthropic",
    baseURL: "https://api.anthropic.com",
    keyVariable: "ANTHROPIC_API_KEY",
    model: "claude-opus-5-6",
  },
  openai: {
    wire: "responses",
    baseURL: "https://api.openai.com/v1",
    keyVariable: "OPENAI_API_KEY",
    model: "gpt-5.6-sol",
    promptCacheKey: true,
    byModel: {
      "gpt-5": OPENAI_REASONING,
      "gpt-5-chat": NO_REASONING,
      "gpt-5.2": UP_TO_XHIGH,
      "gpt-5.4": UP_TO_XHIGH,
      "gpt-5.5": UP_TO_XHIGH,
      "gpt-5.6": UP_TO_MAX,
      "gpt-6": { ...OPENAI_REASONING, ...UP_TO_MAX },
      o1: OPENAI_REASONING,
      o3: OPENAI_REASONING,
      o4: OPENAI_REASONING,
    },
  },
  openrouter: {
    wire: "chat",
    baseURL: "https://openrouter.ai/api/v1",
    keyVariable: "OPENROUTER_API_KEY",
    model: "anthropic/claude-opus-5.5",
    listsModelsPublicly: true,
    // With no limit, OpenRouter reserves the price of the model's longest reply.
    usualOutputTokens: 32_000,
    ...UP_TO_XHIGH,
    byModel: { "anthropic/": { extraBody: { cache_control: { type: "ephemeral" } } } },
  },
  groq: {
    wire: "chat",
    baseURL: "https://api.groq.com/openai/v1",
    keyVariable: "GROQ_API_KEY",
    model: "openai/gpt-oss-120b",
    maxTokensField: "max_completion_tokens",
    byModel: { "openai/gpt-oss": { ...UP_TO_HIGH, takesImages: false, maxOutputTokens: 32_768 } },
  },
  nvidia: {
    wire: "chat",
    baseURL: "https://integrate.api.nvidia.com/v1",
    keyVariable: "NVIDIA_API_KEY",
    model: "nvidia/nemotron-3-super-120b-a12b",
    listsModelsPublicly: true,
    usualOutputTokens: 16_384,
    byModel: {
      "nvidia/nemotron-3-super": { takesImages: false },
      "openai/gpt-oss": { ...UP_TO_HIGH, takesImages: false, maxOutputTokens: 4096 },
    },
  },
  deepseek: {
    wire: "chat",
    baseURL: "https://api.deepseek.com",
    keyVariable: "DEEPSEEK_API_KEY",
    model: "deepseek-flash",
    efforts: ["low", "high", "max"],
    returnReasoning: true,
  },
  gemini: {
    wire: "chat",
    baseURL: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariable: "GEMINI_API_KEY",
    model: "gemini-3.8-flash",
    listsModelsPublicly: true,
    // Google's documented stand-in for the signature of a call that Gemini did not make.
    foreignCallContent: { google: { thought_signature: "skip_thought_signature_validator" } },
    byModel: { "gemini-2.5": UP_TO_HIGH, "gemini-3": UP_TO_HIGH },
  },
  // The quirks are for a gateway that passes on only Ollama's OpenAI route, and so cannot be asked.
  ollama: { server: "ollama", byModel: { "gpt-oss": { ...UP_TO_HIGH, takesImages: false } } },
  llamacpp: { server: "llamacpp" },
  lmstudio: { server: "lmstudio" },
  ...CLOUD_PROVIDERS,
};
