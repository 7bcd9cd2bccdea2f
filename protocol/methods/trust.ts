import * as z from "zod";
import { cwd, type MethodEntry, nothing } from "./entry.ts";

const trustState = z.enum(["trusted", "untrusted", "suspended"]);

export const TRUST_METHODS = {
  "trust/get": {
    about: "What trusting a folder's project would enable. It is `suspended` if that has changed since it was trusted.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ cwd }),
    result: z.object({
      root: z.string(),
      state: trustState,
      sources: z.array(z.object({ name: z.string(), description: z.array(z.string()) })),
      digest: z.string(),
    }),
  },
  "trust/grant": {
    about: "Trusts a project as `trust/get` showed it. If it has changed since, the error is `Conflict`.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ cwd, digest: z.string() }),
    result: nothing,
  },
  "trust/revoke": {
    about: "Takes a project's trust back.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ cwd }),
    result: z.object({ root: z.string(), revoked: z.boolean() }),
  },
  "trust/list": {
    about: "The projects that have been trusted, and when.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({}),
    result: z.object({ projects: z.array(z.object({ root: z.string(), at: z.number(), state: trustState })) }),
  },
} as const satisfies Record<string, MethodEntry>;
