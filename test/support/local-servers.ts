// How Ollama, llama.cpp and LM Studio describe their models, for the scripted model to answer as one of them.
import type { Json } from "./script.ts";

export interface Installed {
  name: string;
  window?: number;
  /** Ollama's words: `tools`, `vision`, `thinking`. */
  can?: string[];
  isLoaded?: boolean;
  isCloud?: boolean;
}

/** Answers a request that is not for a reply, or returns nothing for a route that it lacks. */
export type Routes = (path: string, body: Json) => Json | undefined;

export function asOllama(...models: Installed[]): Routes {
  const entry = ({ name, isCloud }: Installed) => ({ name, ...(isCloud && { remote_host: "https://cloud.invalid" }) });
  return (path, body) => {
    if (path === "/api/version") return { version: "0.24.0" };
    if (path === "/api/tags") return { models: models.map(entry) };
    if (path === "/api/ps") return { models: models.filter(({ isLoaded }) => isLoaded).map(entry) };
    const model = path === "/api/show" && models.find(({ name }) => name === body.model);
    if (!model) return undefined;
    const info = { "general.architecture": "llama", "llama.context_length": model.window ?? 131_072 };
    return { capabilities: ["completion", ...(model.can ?? ["tools"])], model_info: info };
  };
}

export function asLlamaCpp({ name, window = 32_768, can = ["tools"] }: Installed): Routes {
  const props = {
    default_generation_settings: { n_ctx: window },
    modalities: { vision: can.includes("vision") },
    chat_template_caps: { supports_tools: can.includes("tools") },
  };
  return (path) => ({ "/props": props, "/v1/models": { data: [{ id: name, owned_by: "llamacpp" }] } })[path];
}

export function asLmStudio(...models: Installed[]): Routes {
  const entries = models.map(({ name, window = 32_768, can = ["tools"], isLoaded }) => ({
    type: "llm",
    key: name,
    loaded_instances: isLoaded ? [{ id: name, config: { context_length: window } }] : [],
    capabilities: { vision: can.includes("vision"), trained_for_tool_use: can.includes("tools") },
  }));
  const embedding = { type: "embedding", key: "embedder", loaded_instances: [] };
  return (path) => (path === "/api/v1/models" ? { models: [embedding, ...entries] } : undefined);
}
