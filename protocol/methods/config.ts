import * as z from "zod";
import { ForgeHost } from "../settings/forges.ts";
import { LocalServerKind } from "../settings/provider-profile.ts";
import { SessionSettings, Settings } from "../settings/settings.ts";
import { cwd, type MethodEntry, nothing, sessionId } from "./entry.ts";

export const CONFIG_METHODS = {
  "config/get": {
    about: "The settings in force for this connection, with keys masked, and where each came from.",
    agents: { cwd: "projectFolder", sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd: cwd.optional(), sessionId: sessionId.optional() }),
    result: z.object({
      settings: Settings,
      sources: z.record(z.string(), z.string()),
      warnings: z.array(z.string()),
    }),
  },
  "config/set": {
    about: "Writes one key of the user's config file and keeps the rest. Without `value` it removes the key.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ key: z.string().min(1), value: z.unknown().optional() }),
    result: z.object({ path: z.string() }),
  },
  "providers/list": {
    about: "The built-in providers and the user's own. One without a `keyVariable` needs no key.",
    agents: {},
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: nothing,
    result: z.object({
      providers: z.array(
        z.object({ name: z.string(), keyVariable: z.string().optional(), model: z.string().optional() }),
      ),
    }),
  },
  "providers/find": {
    about: "The model servers that are running on this machine, with their models.",
    agents: {},
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: nothing,
    result: z.object({
      servers: z.array(
        z.object({
          provider: LocalServerKind,
          label: z.string(),
          address: z.string(),
          models: z.array(
            z.object({ name: z.string(), hasTools: z.boolean().optional(), isRemote: z.boolean().optional() }),
          ),
        }),
      ),
    }),
  },
  "models/list": {
    about: "Asks a provider, by default the one in force, for its models. `model` is the one that a session would use.",
    agents: { provider: { mayNot: "set provider" } },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ provider: z.string().min(1).optional() }),
    result: z.object({ provider: z.string(), model: z.string(), models: z.array(z.string()) }),
  },
  "auth/login": {
    about: "Checks a key with the provider and, unless it is rejected, saves it.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ apiKey: z.string().trim().min(1), provider: z.string().default("anthropic") }),
    result: z.object({ path: z.string(), warnings: z.array(z.string()) }),
  },
  "auth/forge": {
    about: "Checks a token with a forge and, unless it is rejected, saves it for that host.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      host: ForgeHost,
      token: z
        .string()
        .trim()
        .regex(/^[!-~]+$/, "a token is one word"),
    }),
    result: z.object({ path: z.string(), login: z.string().optional(), warnings: z.array(z.string()) }),
  },
  "auth/require": {
    about: "Fails with `NoCredentials` unless a turn from this connection would have a key or a local model.",
    agents: { cwd: "projectFolder", sessionId: "projectSession", settings: "settings" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd, sessionId: sessionId.optional(), settings: SessionSettings.optional() }),
    result: nothing,
  },
} as const satisfies Record<string, MethodEntry>;
