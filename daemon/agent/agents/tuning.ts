// What an agent's definition changes in the requests to its provider.
import { HearthError } from "../../../protocol/errors.ts";
import type { Config } from "../../config/config.ts";
import type { EventLog } from "../../log/event-log.ts";
import { leadOf } from "../../log/family.ts";
import type { Turn } from "../../log/turn.ts";
import type { Tuning } from "../../providers/choose-model.ts";
import type { ModelChoice } from "../../providers/common/provider.ts";
import { profileFor } from "../../providers/openai/options.ts";
import type { Session } from "../../store/sessions.ts";
import type { Store } from "../../store/store.ts";
import { catalogFor } from "./catalog.ts";
import { VARIABLE } from "./headers.ts";

type Services = { store: Store; config: Config; log: EventLog };

/** `secrets` are the headers' values and the variables in them, which no error may quote. */
export async function tuningOf(
  services: Services,
  turn: Turn,
  { profile: { agent } }: Session,
): Promise<Tuning & { secrets: string[] }> {
  if (!agent?.headerNames?.length) return { temperature: agent?.temperature, secrets: [] };
  const { store } = services;
  const { env } = turn.caller;
  // A sub-agent's worktree lacks a file that is not committed.
  const { cwd, settings: chosen } = store.sessions.get(leadOf(store, turn).sessionId);
  const { settings } = services.config.resolveFor({ cwd, env, chosen }, undefined);
  const written = (await catalogFor(services, { cwd, env, settings })).headers.get(agent.id) ?? {};
  const gone = agent.headerNames.filter((name) => !Object.hasOwn(written, name));
  if (gone.length > 0)
    sayOnce(
      services,
      turn,
      `The agent ${agent.id} no longer has these headers, so they are not sent: ${gone.join(", ")}. See \`hearth agents\`.`,
    );

  const secrets: string[] = [];
  const variable = (_whole: string, name: string): string => {
    const value = env[name];
    if (!value)
      throw new HearthError("BadConfig", `A header of the agent ${agent.id} needs ${name}. Set that variable.`);
    secrets.push(value);
    return value;
  };
  const headers = Object.fromEntries(
    Object.entries(written).map(([name, value]) => [name, value.replace(VARIABLE, variable)]),
  );
  const values = Object.values(headers).flatMap((value) => [value, value.replace(/^\w+ /, "")]);
  return { temperature: agent.temperature, headers, secrets: [...values, ...secrets] };
}

export function sayIfTemperatureUnused(
  services: Services,
  turn: Turn,
  { profile: { agent } }: Session,
  { endpoint, settings }: ModelChoice,
): void {
  if (agent?.temperature === undefined) return;
  const { wire, takesTemperature } = profileFor(endpoint.profile, settings.model);
  const refuser = wire === "anthropic" ? "Anthropic's API" : takesTemperature === false && settings.model;
  if (refuser)
    sayOnce(services, turn, `${refuser} takes no temperature, so the agent ${agent.id} runs without its own.`);
}

/** In the lead session, since that is the one that a person watches. */
function sayOnce({ store, log }: Services, turn: Turn, text: string): void {
  const { sessionId } = leadOf(store, turn);
  if (store.events.ofType(sessionId, "notice").some((notice) => notice.text === text)) return;
  log.append(sessionId, turn.prompt.by, { type: "notice", level: "warning", text });
}
