import * as z from "zod";
import { isNamed, type LocalModel, type LocalServer } from "./server.ts";

const Props = z.object({
  role: z.string().optional(),
  default_generation_settings: z.object({ n_ctx: z.number().optional() }),
  modalities: z.object({ vision: z.boolean().optional() }).optional(),
  chat_template_caps: z.object({ supports_tools: z.boolean().optional() }).optional(),
});
const List = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      aliases: z.array(z.string()).optional(),
      status: z.object({ value: z.string() }).optional(),
    }),
  ),
});

export const llamacpp: LocalServer = {
  label: "llama.cpp",
  toStart: "Start it with `llama-server -m MODEL.gguf -c 32768 --jinja`.",
  toInstall: "Serve a model whose chat template has tools, with `--jinja`.",
  toWiden: "Start llama-server again with `-c 32768`.",

  async models(ask, wanted) {
    const props = await ask("/props", Props);
    const list = props && (await ask("/v1/models", List));
    if (!props || !list) return undefined;
    const models = list.data.map(
      ({ id, aliases, status }): LocalModel => ({ name: id, aliases, isLoaded: !status || status.value === "loaded" }),
    );
    if (props.role !== "router") return models.map((model) => ({ ...model, ...factsOf(props), isOnlyModel: true }));

    // A router loads a model to answer for it, so it is asked only about those that are loaded or about to be used.
    const describe = async (model: LocalModel): Promise<LocalModel> => {
      const isWorthAsking = model.isLoaded || isNamed(model, wanted);
      const own = isWorthAsking && (await ask(`/props?model=${encodeURIComponent(model.name)}`, Props));
      return own ? { ...model, ...factsOf(own) } : model;
    };
    return Promise.all(models.toSorted((a, b) => Number(b.isLoaded) - Number(a.isLoaded)).map(describe));
  },
};

function factsOf(props: z.infer<typeof Props>): Partial<LocalModel> {
  return {
    window: props.default_generation_settings.n_ctx || undefined,
    hasTools: props.chat_template_caps?.supports_tools,
    quirks: { takesImages: props.modalities?.vision },
  };
}
