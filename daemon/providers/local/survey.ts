import { describeServer, type FoundServer } from "../../../protocol/local-servers.ts";
import type { Config, SettingsScope } from "../../config/config.ts";
import { resolveEndpoint } from "../endpoint.ts";
import { ModelError } from "../provider.ts";
import { isLoopback, rootOf, SERVER_KINDS } from "./address.ts";
import { LOCAL_SERVERS, modelsAt } from "./inventory.ts";
import { isNamed, type LocalModel } from "./server.ts";

const PATIENCE_MS = 3000;

export interface RunningServer extends FoundServer {
  models: LocalModel[];
}

/** The model servers that run on this machine, each known for what it is by its own API. */
export async function findServers(config: Config, { env, cwd }: SettingsScope): Promise<RunningServer[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const found = SERVER_KINDS.map(async (provider): Promise<RunningServer[]> => {
    const { settings } = config.resolve({ env, cwd, chosen: { provider } });
    const endpoint = await resolveEndpoint(settings, env);
    if (!settings.baseURL && !isLoopback(endpoint.baseURL)) return [];
    const models = await modelsAt(endpoint, provider, { signal }).catch((error: unknown) => {
      if (error instanceof ModelError) return undefined;
      throw error;
    });
    return models
      ? [{ provider, label: LOCAL_SERVERS[provider].label, address: rootOf(endpoint.baseURL), models }]
      : [];
  });
  return (await Promise.all(found)).flat();
}

/** The model to use unasked: one that has tools, and keeps the user's code on the machine. */
export function bestOf(models: LocalModel[]): LocalModel | undefined {
  return models.find(({ hasTools, isRemote }) => hasTools && !isRemote);
}

/** The first server that has the model, or with none named, a model that can do the work. */
export function pickServer(
  servers: RunningServer[],
  wanted: string | undefined,
): { server: RunningServer; model: LocalModel } | undefined {
  for (const server of servers) {
    const local = server.models.filter(({ isRemote }) => !isRemote);
    const model = wanted ? local.find((each) => isNamed(each, wanted)) : bestOf(local);
    if (model) return { server, model };
  }
  return undefined;
}

export function whyNonePicked(servers: RunningServer[], wanted: string | undefined): string {
  if (servers.length === 0) return "Or use a local model: start Ollama, llama.cpp or LM Studio. None is running.";
  const lack = (server: RunningServer): string =>
    wanted ? `It has no local ${wanted}.` : `No local model has tools. ${LOCAL_SERVERS[server.provider].toInstall}`;
  return servers.map((server) => `${describeServer(server)}. ${lack(server)}`).join("\n");
}
