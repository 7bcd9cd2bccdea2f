import { maskSettings } from "../../config/secrets.ts";
import type { Handlers } from "../requests/handler.ts";

export const configHandlers = {
  "config/get"({ cwd, sessionId }, { env }, { config, store }) {
    const session = sessionId ? store.sessions.get(sessionId) : undefined;
    const resolved = config.resolve({ env, cwd: session?.cwd ?? cwd, chosen: session?.settings });
    return { ...resolved, settings: maskSettings(resolved.settings) };
  },

  "config/set"({ key, value }, _connection, { config }) {
    config.set(key, value);
    return { path: config.path };
  },
} satisfies Partial<Handlers>;
