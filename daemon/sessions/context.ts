import type { Env } from "../../protocol/environment.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { deriveHistory } from "../agent/history/history.ts";
import { contextParts, contextUsed } from "../agent/history/size.ts";
import { chooseModel } from "../providers/choose-model.ts";
import { openProvider } from "../providers/endpoint.ts";
import { modelFacts } from "../providers/models.ts";
import type { Session } from "../store/sessions.ts";
import type { TurnServices } from "../turn/services.ts";

/** What the session's next request would hold. Before its first one there is nothing to count. */
export async function describeContext(
  { store, config, log }: Pick<TurnServices, "store" | "config" | "log">,
  session: Session,
  env: Env,
): Promise<Result<"session/context">> {
  const scope = { env, cwd: session.cwd, chosen: session.settings };
  // The sizes can be shown to a client that has no key, or whose server is down.
  const choice = await chooseModel(config, scope).catch(() => undefined);
  const { settings } = choice ?? config.resolve(scope);
  const { provider, model } = settings;
  const { contextWindow: window } = await modelFacts(provider, model, settings, async () => {
    const connected = choice && (await openProvider(choice.endpoint).catch(() => undefined));
    return connected?.contextWindow?.(settings, new AbortController().signal);
  });
  const about = { provider, model, picked: choice?.picked, window };
  if (!session.prefixHash) return { ...about, used: 0, parts: [] };

  const prefix = store.prefixes.get(session.prefixHash);
  const transcript = log.transcript(session.id, "hearth");
  const messages = deriveHistory(transcript.events, transcript.last("assistant.message")?.binding ?? "");
  return {
    ...about,
    used: contextUsed(transcript, prefix, messages),
    parts: contextParts(prefix, messages),
  };
}
