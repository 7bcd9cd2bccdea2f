import { isError } from "../../protocol/errors.ts";
import { describeServer, type FoundServer } from "../../protocol/methods/local-servers.ts";
import type { Config, SettingsScope } from "../config/config.ts";
import { variable } from "../config/provider-settings.ts";
import { ModelError } from "./common/provider.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { isLoopback, rootOf, SERVER_KINDS } from "./local/address.ts";
import { LOCAL_SERVERS, modelsAt } from "./local/inventory.ts";
import { isNamed, type LocalModel } from "./local/server.ts";

const PATIENCE_MS = 3000;

export interface RunningServer extends FoundServer {
  models: LocalModel[];
}

export interface Survey {
  servers: RunningServer[];
  /** What kept an address from being asked, such as a server that wants a key or is still loading. */
  obstacles: string[];
}

/** The model servers that run on this machine, each known for what it is by its own API. */
export async function surveyServers(config: Config, scope: SettingsScope): Promise<Survey> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  // A key that comes with no address is for the provider in use, not for whatever listens at a usual port.
  const env = variable(scope.env, "HEARTH_BASE_URL") ? scope.env : { ...scope.env, HEARTH_API_KEY: "" };
  const found = await Promise.all(
    SERVER_KINDS.map(async (provider): Promise<{ server?: RunningServer; obstacle?: string }> => {
      const { label } = LOCAL_SERVERS[provider];
      const { settings } = config.resolve({ env, cwd: scope.cwd, chosen: { provider } });
      try {
        const endpoint = await resolveEndpoint(settings, env);
        if (!settings.baseURL && !isLoopback(endpoint.baseURL)) return {};
        const models = await modelsAt(endpoint, provider, { signal });
        return { server: models && { provider, label, address: rootOf(endpoint.baseURL), models } };
      } catch (error) {
        if (isError(error, "BadConfig")) return { obstacle: error.message };
        if (!(error instanceof ModelError)) throw error;
        // A base URL is asked as each kind in turn, so a failure there says nothing of this kind.
        if (error.kind === "absent" || settings.baseURL) return {};
        const wayOut =
          error.kind === "auth" ? `run \`hearth login ${provider}\`` : `\`--provider ${provider}\` waits for it`;
        return { obstacle: `${error.message.replace(/\.?$/, ".")} If that is ${label}, ${wayOut}.` };
      }
    }),
  );
  return {
    servers: found.flatMap(({ server }) => server ?? []),
    obstacles: found.flatMap(({ obstacle }) => obstacle ?? []),
  };
}

export async function findServers(config: Config, scope: SettingsScope): Promise<RunningServer[]> {
  return (await surveyServers(config, scope)).servers;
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

export function whyNonePicked({ servers, obstacles }: Survey, wanted: string | undefined): string {
  const lack = (server: RunningServer): string =>
    wanted
      ? `It has no local ${wanted}.`
      : `Hearth needs a local model with tools. ${LOCAL_SERVERS[server.provider].toInstall}`;
  const reasons = [...servers.map((server) => `${describeServer(server)}. ${lack(server)}`), ...obstacles];
  return reasons.join("\n") || "Or use a local model: start Ollama, llama.cpp or LM Studio. None is running.";
}
