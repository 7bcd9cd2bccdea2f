import { sayIfTemperatureUnused, tuningOf } from "../agent/agents/tuning.ts";
import type { TurnContext } from "../agent/context.ts";
import { keepsRawSchemas, retrying } from "../agent/model/ask.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { leadOf } from "../log/family.ts";
import type { Turn } from "../log/turn.ts";
import { MeteredProvider } from "../metering/metered-provider.ts";
import { adapting } from "../providers/adapting.ts";
import { chooseModel } from "../providers/choose-model.ts";
import { withFallbacks } from "../providers/common/fallbacks.ts";
import { hasServerTools, type ModelChoice, type Provider } from "../providers/common/provider.ts";
import { openProvider } from "../providers/endpoint.ts";
import { modelFacts } from "../providers/models.ts";
import { profileFor } from "../providers/openai/options.ts";
import type { FrozenPrefix } from "../store/prefixes.ts";
import type { Session } from "../store/sessions.ts";
import type { ScheduledTurn, TurnServices } from "./services.ts";
import { requireRoom } from "./small-window.ts";

export interface Model extends ModelChoice {
  provider: Provider;
  /** In tokens, if it is known. */
  contextWindow: number | undefined;
}

/** Finds the turn's provider and model, and ties the session to them. */
export async function modelFor(
  services: Pick<TurnServices, "store" | "config" | "log">,
  turn: Turn,
  session: Session,
): Promise<Model> {
  const { store, config } = services;
  const { caller, prompt, transcript, signal } = turn;
  const tuning = await tuningOf(services, turn, session);
  const scope = { env: caller.env, cwd: session.cwd, chosen: session.settings };
  const choice = await retrying(() => chooseModel(config, scope, prompt.settings, signal, tuning), {
    ...turn,
    settings: config.resolveFor(scope, prompt.settings).settings,
  });
  const { settings, endpoint, picked } = choice;
  if (picked) transcript.append({ type: "notice", level: "info", text: picked });
  sayIfTemperatureUnused(services, turn, session, choice);
  const provider = adapting(
    await openProvider(endpoint, tuning.secrets),
    store.refusedFields.at(endpoint.provider, endpoint.baseURL),
  );
  const reportedWindow = () => provider.contextWindow?.(settings, signal);
  const { contextWindow } = await modelFacts(endpoint.provider, settings.model, settings, reportedWindow);
  requireRoom(settings.model, contextWindow, choice.toWiden);

  const chosen = store.sessions.get(session.id).settings;
  // Otherwise a key or a model that turns up later would send the conversation elsewhere.
  if ((!chosen.provider || picked) && !prompt.settings?.provider) {
    const kept = { provider: settings.provider, ...(picked && { model: settings.model }) };
    transcript.append({ type: "session.updated", settings: { ...chosen, ...kept } });
  }
  if (prompt.images?.length && profileFor(endpoint.profile, settings.model).takesImages === false) {
    const text = `${settings.model} takes no images, so it is only told that there was one. Choose another with --model.`;
    transcript.append({ type: "notice", level: "warning", text });
  }
  return { ...choice, provider, contextWindow };
}

/** Names what a reply's `native` parts are valid for. */
export function bindingOf({ provider, model }: ModelChoice["settings"], prefixHash: string): string {
  return `${provider}/${model}/${prefixHash.slice(0, 12)}`;
}

type ProviderConnection = Pick<
  TurnContext,
  "provider" | "binding" | "contextWindow" | "toWiden" | "onCounted" | "onDelta"
>;

/** The provider as the loop uses it: charged to the lead turn, and streamed to whoever watches. */
export function connectProvider(
  { store, subscriptions }: Pick<TurnServices, "store" | "subscriptions">,
  turn: ScheduledTurn,
  { settings, endpoint, provider, contextWindow, toWiden }: Model,
  { cwd, prefixHash, prefix }: { cwd: string; prefixHash: string; prefix: FrozenPrefix },
): ProviderConnection & { close: MeteredProvider["stopWarming"] } {
  const { sessionId, turnId, transcript, scheduler } = turn;
  const binding = bindingOf(settings, prefixHash);
  if (keepsRawSchemas({ prefix, transcript }) && transcript.last("assistant.message")?.binding !== binding) {
    // This model has not accepted the stored schemas, so there is no cache or thinking to keep them for.
    transcript.append({ type: "history.repaired", dropped: "schemas" });
  }
  const lead = leadOf(store, turn);
  const metered = new MeteredProvider(provider, {
    store,
    sessionId: lead.sessionId,
    budgetUsd: store.lasting.get(lead.sessionId, lead.turnId)?.budgetUsd,
    turnId,
    transcript,
    settings,
    provider: endpoint.provider,
    prefixHash,
    project: checkoutOf(cwd).project,
  });
  return {
    provider: hasServerTools(endpoint.profile) ? metered : withFallbacks(metered),
    binding,
    contextWindow,
    toWiden,
    onCounted: () => scheduler.responses.emit(sessionId),
    onDelta(kind, text, tool) {
      scheduler.responses.emit(sessionId);
      subscriptions.stream(sessionId, kind, text, tool);
    },
    close: () => metered.stopWarming(),
  };
}
