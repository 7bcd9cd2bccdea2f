import * as z from "zod";
import type { LocalModel, LocalServer } from "./server.ts";

const Model = z
  .object({
    key: z.string(),
    type: z.string(),
    loaded_instances: z.array(
      z.object({ id: z.string().optional(), config: z.object({ context_length: z.number().optional() }).optional() }),
    ),
    capabilities: z.object({ vision: z.boolean().optional(), trained_for_tool_use: z.boolean().optional() }).nullish(),
  })
  .transform(({ key, type, loaded_instances: instances, capabilities }) => ({
    type,
    name: key,
    aliases: instances.flatMap(({ id }) => id ?? []),
    isLoaded: instances.length > 0,
    window: instances[0]?.config?.context_length,
    hasTools: capabilities?.trained_for_tool_use,
    quirks: { takesImages: capabilities?.vision },
  }));

/** As LM Studio listed a model before its version 0.4. */
const OlderModel = z
  .object({
    id: z.string(),
    type: z.string(),
    state: z.string(),
    loaded_context_length: z.number().optional(),
    capabilities: z.array(z.string()).default([]),
  })
  .transform(({ id, type, state, loaded_context_length: window, capabilities }) => ({
    type,
    name: id,
    isLoaded: state === "loaded",
    window,
    hasTools: capabilities.includes("tool_use"),
    quirks: { takesImages: type === "vlm" },
  }));

export const lmstudio: LocalServer = {
  label: "LM Studio",
  toStart: "Start it with `lms server start`.",
  toInstall: "Download a model that is marked for tool use.",
  toWiden: "Load the model again with `lms load MODEL --context-length 32768`.",

  async models(ask) {
    const all: (LocalModel & { type: string })[] | undefined =
      (await ask("/api/v1/models", z.object({ models: z.array(Model) })))?.models ??
      (await ask("/api/v0/models", z.object({ data: z.array(OlderModel) })))?.data;
    return all
      ?.filter(({ type }) => type === "llm" || type === "vlm")
      .sort((a, b) => Number(b.isLoaded) - Number(a.isLoaded));
  },
};
