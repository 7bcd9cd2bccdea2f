// What a user should hear before leaving work to the daemon.
import { minimalEnv } from "../../../protocol/environment.ts";
import { isError } from "../../../protocol/errors.ts";
import { ago } from "../../../protocol/text.ts";
import { withHearth } from "../../args/connection.ts";
import type { Hearth } from "../../sdk/index.ts";
import { warn } from "../io/output.ts";

/** Of the variables that lasting work keeps, those that find the daemon and choose the provider. */
const KEPT = /^(HEARTH_(HOME|SOCKET|MODEL|PROVIDER)|XDG_\w+)$/;

export async function pausedSince(hearth: Hearth): Promise<number | undefined> {
  try {
    return (await hearth.call("work/get", {})).pausedSince;
  } catch (error) {
    // A daemon of an earlier release has no lasting work, and one that is stopping runs none.
    if (isError(error, "MethodNotFound") || isError(error, "Stopping")) return undefined;
    throw error;
  }
}

export function pausedLine(since: number): string {
  const when = ago(since);
  return `Goals and watches were paused ${when === "now" ? "just now" : when}. \`hearth unpause\` lets them go on.`;
}

export async function mentionPause(hearth: Hearth): Promise<void> {
  const since = await pausedSince(hearth);
  if (since !== undefined) warn(pausedLine(since));
}

export async function mentionUnsavedKey(hearth: Hearth, sessionId: string): Promise<void> {
  const line = await unsavedKeyLine(hearth, sessionId);
  if (line) warn(line);
}

/** Compares the session's settings with those of a client that has only what survives a restart. */
export async function unsavedKeyLine(hearth: Hearth, sessionId: string): Promise<string | undefined> {
  const { settings: now, sources } = await hearth.call("config/get", { sessionId });
  if (![sources.apiKey, sources.baseURL].some((source) => source?.startsWith("$"))) return undefined;
  const kept = Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT.test(name)));
  const { settings: later } = await withHearth((bare) => bare.call("config/get", { sessionId }), {
    env: { ...minimalEnv(process.env), ...kept },
    role: hearth.info.role,
  });
  const lacksKey = now.apiKey !== undefined && (later.apiKey === undefined || later.provider !== now.provider);
  if (!lacksKey && later.baseURL === now.baseURL) return undefined;
  const [what, remedy] = lacksKey
    ? ["key", "`hearth login` saves it"]
    : ["provider's address", "Save it with `hearth config set`, as `hearth login` saves a key"];
  return `The ${what} is only in the environment, so this would pause after a restart of the daemon. ${remedy}.`;
}
