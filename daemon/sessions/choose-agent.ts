import type { Env } from "../../protocol/environment.ts";
import type { AgentProfile } from "../../protocol/settings/profile.ts";
import type { SessionSettings } from "../../protocol/settings/settings.ts";
import { catalogFor, mainAgent } from "../agent/agents/catalog.ts";
import type { Config } from "../config/config.ts";
import type { Store } from "../store/store.ts";

export interface Setup {
  cwd: string;
  settings: SessionSettings;
  profile: AgentProfile;
}

/** The setup with another main agent. Its model applies unless the user chose one, for the session or by variable. */
export async function withAgent(
  services: { store: Store; config: Config },
  env: Env,
  setup: Setup,
  id: string,
): Promise<Setup> {
  const seat = { cwd: setup.cwd, env, settings: services.config.resolve({ env, chosen: setup.settings }).settings };
  const agent = mainAgent(await catalogFor(services, seat), id);
  const { model: before, ...settings } = setup.settings;
  const chosen = before === setup.profile.agent?.model ? undefined : before;
  const model = chosen ?? (env.HEARTH_MODEL ? undefined : agent?.model);
  return { cwd: setup.cwd, settings: { ...settings, ...(model && { model }) }, profile: { ...setup.profile, agent } };
}
