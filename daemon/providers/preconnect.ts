import type { Env } from "../../protocol/environment.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { profileOf } from "../config/provider-settings.ts";
import { routeTo } from "./common/route.ts";
import { senderFor } from "./common/send.ts";
import { openProvider, resolveEndpoint } from "./endpoint.ts";

const PATIENCE_MS = 10_000;

/** Loads a provider's code, and leaves a connection to it in the pool, so that a prompt waits for no TLS handshake. */
export async function preconnect(settings: Settings, env: Env): Promise<void> {
  // Without a key at hand, finding the endpoint may run the user's sign-in programs, which typing must not do.
  if (!settings.apiKey || profileOf(settings.provider, settings).cloud) return;
  const endpoint = await resolveEndpoint(settings, env);
  await openProvider(endpoint);
  const url = new URL(endpoint.baseURL);
  if (url.protocol !== "https:") return;
  const { agent } = await routeTo(url, endpoint.env);
  if (Object.keys({ ...agent.freeSockets, ...agent.sockets }).length > 0) return;
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const { body } = await senderFor(endpoint.env)({ url, method: "HEAD", headers: {}, body: undefined, signal });
  body.resume();
}
