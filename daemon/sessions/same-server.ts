// After a restart a stored prompt runs with another client's environment, which must lead to the same server.

import { hash } from "node:crypto";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, isError } from "../../protocol/errors.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import type { Config } from "../config/config.ts";
import { loadProject } from "../config/load-project.ts";
import { profileOf } from "../config/provider-settings.ts";
import type { Caller } from "../log/caller.ts";
import { requireModel } from "../providers/choose-model.ts";
import { addressOf, isLoopback, USUAL_ADDRESSES } from "../providers/local/address.ts";
import type { Prompt } from "../store/prompts.ts";
import type { Session } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";

interface Sources {
  store: Store;
  config: Config;
}

interface Server {
  provider: string;
  hash: string;
  isOnThisMachine: boolean;
  /** The variable that gives the address, if one does. */
  variable: string | undefined;
  /** The session or a config file names the provider, so no environment can change it. */
  isProviderChosen: boolean;
}

export type ServerRecord = Pick<Prompt, "server" | "serverVariable">;

/** What a prompt records of its server. The address itself may hold a secret, and is never stored. */
export function serverRecordOf(
  services: Sources,
  session: Session,
  settings: SessionSettings | undefined,
  env: Env,
): ServerRecord {
  const server = serverOf(services, session, settings, env);
  return {
    server: server && { provider: server.provider, hash: server.hash },
    serverVariable: server?.variable,
  };
}

/** Why a stored prompt would go to another server with this environment, if it would. */
export function whyElsewhere(services: Sources, session: Session, promptId: string, env: Env): string | undefined {
  const { settings, serverVariable, server: then } = services.store.prompts.get(session.id, promptId);
  const orCancel = `and try again; or end it with \`hearth cancel ${session.id.slice(0, 8)}\`.`;
  if (serverVariable && !env[serverVariable]) {
    const origin = serverVariable === "HEARTH_BASE_URL" ? "--base-url or HEARTH_BASE_URL" : serverVariable;
    return (
      `This prompt got its server from ${origin}, which Hearth does not store. From here it would go to another. ` +
      `Set ${serverVariable} and its key, ${orCancel}`
    );
  }
  const now = then && serverOf(services, session, settings, env);
  if (!now) return undefined;
  if (now.provider !== then.provider) {
    if (now.isProviderChosen) return undefined;
    return `This prompt was for ${then.provider}, and from here it would go to ${now.provider}. Set the key of ${then.provider} and HEARTH_PROVIDER, ${orCancel}`;
  }
  // An address that no variable gives now was changed on purpose, in the session or the config.
  if (now.hash === then.hash || !now.variable) return undefined;
  const wayOut = now.variable === serverVariable ? `Set ${serverVariable} as it was then` : `Unset ${now.variable}`;
  return `This prompt was sent to another base URL than ${now.variable} gives here. ${wayOut}, ${orCancel}`;
}

/** Why a restored caller would not reach a prompt's server as the real one did. With nobody there, any change counts. */
export function whyNotAsBefore(
  services: Sources,
  session: Session,
  prompt: Prompt,
  caller: Caller,
): string | undefined {
  const { server: then, serverVariable, settings } = prompt;
  const now = serverOf(services, session, settings, caller.env);
  if (!then || !now) return undefined;
  if (now.provider !== then.provider) return `It began on ${then.provider}, and would now go to ${now.provider}.`;
  if (now.hash !== then.hash) {
    return serverVariable
      ? `Its provider's address came from ${serverVariable}, which Hearth does not store.`
      : "Its provider's address has changed since it began.";
  }
  const proxy = caller.leftOut?.find((name) => /^(https|all)_proxy$/i.test(name));
  return proxy && !now.isOnThisMachine ? `It went through ${proxy}, which Hearth does not store.` : undefined;
}

export function requireSameServer(services: Sources, session: Session, promptId: string, env: Env): void {
  const why = whyElsewhere(services, session, promptId, env);
  if (why) throw new HearthError("NoCredentials", why);
}

/** Fails if a stored prompt could not go on with this environment, so that it is not spent on a failure. */
export async function requireResumable(services: Sources, session: Session, promptId: string, env: Env): Promise<void> {
  const { store, config } = services;
  const { id, cwd, settings: chosen } = session;
  const { settings, compact } = store.prompts.get(id, promptId);
  // First, since looking for a model may already send a request.
  requireSameServer(services, session, promptId, env);
  await requireModel(config, { env, cwd, chosen }, settings);
  const { whyUnguarded } = loadProject(cwd, config.path, store.trust, env);
  if (whyUnguarded && !compact) throw new HearthError("BadConfig", `The turn cannot go on unguarded. ${whyUnguarded}`);
}

function serverOf(
  { config }: Sources,
  { cwd, settings: chosen }: Session,
  changes: SessionSettings | undefined,
  env: Env,
): Server | undefined {
  try {
    const { settings, sources } = config.resolveFor({ env, cwd, chosen }, changes);
    const { provider } = settings;
    const profile = profileOf(provider, settings);
    const given = settings.baseURL ?? profile.baseURL;
    const local = given === undefined ? profile.server : undefined;
    const address = local ? addressOf(local, env) : (given ?? "");
    const variable = local ? USUAL_ADDRESSES[local].variable : /^\$(\w+)$/.exec(sources.baseURL ?? "")?.[1];
    return {
      provider,
      hash: hash("sha256", address.replace(/\/+$/, "")),
      isOnThisMachine: URL.canParse(address) && isLoopback(address),
      variable: variable && env[variable] ? variable : undefined,
      isProviderChosen: sources.provider === "session" || sources.provider === config.path,
    };
  } catch (error) {
    // The turn itself reports it.
    if (isError(error, "BadConfig")) return undefined;
    throw error;
  }
}
