import * as z from "zod";
import { Role } from "../content/event-parts.ts";
import { type MethodEntry, nothing } from "./entry.ts";

export const DAEMON_METHODS = {
  initialize: {
    about: "Introduces the client. Without it, a connection is a user's with the daemon's minimal environment.",
    agents: {},
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.object({
      protocol: z.literal(1),
      client: z.object({ name: z.string().min(1).max(200) }),
      env: z.record(z.string(), z.string()).optional().describe("For this connection's turns; never stored."),
      approver: z.boolean().optional().describe("A person is there to answer approvals."),
      role: Role.optional().describe("`HEARTH=1` in `env` also means `agent`. An agent never becomes a user."),
    }),
    result: z.object({
      protocol: z.literal(1),
      version: z.string(),
      build: z.number(),
      pid: z.int(),
      role: Role,
      limits: z.record(z.string(), z.number()),
    }),
  },
  "daemon/status": {
    about: "Describes the daemon.",
    agents: {},
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: nothing,
    result: z.object({
      pid: z.int(),
      socket: z.string(),
      home: z.string(),
      version: z.string(),
      startedAt: z.number(),
      connections: z.int(),
      runningTurns: z.int(),
      stopping: z.boolean(),
      rssBytes: z.number(),
    }),
  },
  "daemon/stop": {
    about: "Stops the daemon. Waiting turns and queued prompts are kept.",
    agents: "refused",
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.object({
      when: z
        .enum(["drained", "now", "idle"])
        .default("drained")
        .describe("`drained` gives running turns ten seconds; `idle` declines while any is running."),
    }),
    result: z.object({ stopping: z.boolean() }),
  },
  "daemon/prove": {
    about: "Shows that the daemon can read this user's state folder: HMAC-SHA256 of the nonce under `daemon.token`.",
    agents: {},
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ nonce: z.string() }),
    result: z.object({ proof: z.string() }),
  },
} as const satisfies Record<string, MethodEntry>;
