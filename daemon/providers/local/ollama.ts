import * as z from "zod";
import { OLLAMA_MODEL } from "../../config/built-in-providers.ts";
import { type Ask, isNamed, type LocalModel, type LocalServer } from "./server.ts";

const USUAL_WINDOW = 32_768;

const Version = z.object({ version: z.string() });
const List = z.object({ models: z.array(z.object({ name: z.string(), remote_host: z.string().optional() })) });
const Shown = z.object({
  capabilities: z.array(z.string()).optional(),
  details: z.object({ family: z.string().optional() }).optional(),
  model_info: z.record(z.string(), z.unknown()).nullish(),
  parameters: z.string().optional(),
  remote_host: z.string().optional(),
});

export const ollama: LocalServer = {
  label: "Ollama",
  toStart: "Start it with `ollama serve`.",
  toInstall: `Get one, such as with \`ollama pull ${OLLAMA_MODEL}\`.`,
  toWiden: "Run `hearth config set providers.ollama.contextWindow 65536`, or choose a model that was built for more.",

  async models(ask, wanted) {
    const [version, installed, running] = await Promise.all([
      ask("/api/version", Version),
      ask("/api/tags", List),
      ask("/api/ps", List),
    ]);
    if (!version || !installed) return undefined;
    const models = installed.models.map(
      ({ name, remote_host }): LocalModel => ({
        name,
        aliases: [name.replace(/:latest$/, "")],
        isLoaded: running?.models.some((each) => each.name === name),
        isRemote: Boolean(remote_host) || /[:-]cloud$/.test(name),
      }),
    );
    const named = models.find((model) => isNamed(model, wanted));
    const rank = ({ name, isLoaded }: LocalModel): number => (name === OLLAMA_MODEL ? 0 : isLoaded ? 1 : 2);
    // Asking about a cloud model would reach the cloud.
    const isWorthAsking = (model: LocalModel): boolean => (named ? model === named : !model.isRemote);
    return Promise.all(
      models.toSorted((a, b) => rank(a) - rank(b)).map((model) => (isWorthAsking(model) ? show(ask, model) : model)),
    );
  },
};

async function show(ask: Ask, model: LocalModel): Promise<LocalModel> {
  const shown = await ask("/api/show", Shown, { model: model.name });
  const { capabilities, details, model_info: info, parameters = "", remote_host } = shown ?? {};
  const longest = info?.[`${info["general.architecture"]}.context_length`];
  const inModelfile = Number(/^num_ctx\s+(\d+)/m.exec(parameters)?.[1] ?? 0);
  const isRemote = model.isRemote || Boolean(remote_host);
  return {
    ...model,
    isRemote,
    hasTools: capabilities?.includes("tools"),
    window: typeof longest === "number" ? longest : undefined,
    usualWindow: isRemote ? undefined : Math.max(USUAL_WINDOW, inModelfile),
    quirks: {
      takesImages: capabilities?.includes("vision"),
      thinks: capabilities?.includes("thinking"),
      // Ollama reports that a model thinks, but not that this family alone takes a level.
      efforts: details?.family === "gptoss" ? ["low", "medium", "high"] : undefined,
    },
  };
}
