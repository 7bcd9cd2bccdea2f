import type { Env } from "../../protocol/environment.ts";
import { HearthError, isError } from "../../protocol/errors.ts";
import type { SessionSettings } from "../../protocol/settings.ts";
import { requireModel } from "../providers/choose-model.ts";
import type { Session } from "../store/sessions.ts";
import type { Services } from "./services.ts";

/** The variable that a prompt's base URL comes from, if it does from one. Its value is never stored. */
export function serverVariableOf(
  { config }: Services,
  { cwd, settings: chosen }: Session,
  settings: SessionSettings | undefined,
  env: Env,
): string | undefined {
  try {
    return /^\$(\w+)$/.exec(config.resolveFor({ env, cwd, chosen }, settings).sources.baseURL ?? "")?.[1];
  } catch (error) {
    // The turn itself reports it.
    if (isError(error, "BadConfig")) return undefined;
    throw error;
  }
}

/** Fails if a stored prompt could not reach its model with this environment, so that it is not spent on a failure. */
export async function requireCredentials(
  { store, config }: Services,
  { id, cwd, settings: chosen }: Session,
  promptId: string,
  env: Env,
): Promise<void> {
  const { settings: ofPrompt, serverVariable } = store.prompts.get(id, promptId);
  await requireModel(config, { env, cwd, chosen }, ofPrompt);
  if (serverVariable && !env[serverVariable]) {
    const origin = serverVariable === "HEARTH_BASE_URL" ? "--base-url or HEARTH_BASE_URL" : serverVariable;
    throw new HearthError(
      "NoCredentials",
      `This prompt got its server from ${origin}, which Hearth does not store. From here it would go to another. ` +
        `Set ${serverVariable} and its key, and try again; or end it with \`hearth cancel ${id.slice(0, 8)}\`.`,
    );
  }
}
