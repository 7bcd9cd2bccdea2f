import * as z from "zod";
import { cwd, type MethodEntry, nothing } from "./entry.ts";

const trustState = z.enum(["trusted", "untrusted", "suspended"]);
const only = z
  .literal("user")
  .optional()
  .describe("Just the entries of the user's own files of other tools, and not the project.");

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
      others: z
        .array(z.object({ path: z.string(), isUsers: z.boolean(), description: z.array(z.string()) }))
        .optional()
        .describe("The entries of other tools' files that wait to be confirmed. They have no bearing on `state`."),
      digest: z.string(),
    }),
  },
  "trust/grant": {
    about: "Trusts a project as `trust/get` showed it. If it has changed since, the error is `Conflict`.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ cwd, digest: z.string(), only }),
    result: nothing,
  },
  "trust/revoke": {
    about: "Takes a project's trust back.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ cwd, only }),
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
