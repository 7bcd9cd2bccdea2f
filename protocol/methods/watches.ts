import * as z from "zod";
import { Trigger, WatchInfo, WatchOrder } from "../content/watch.ts";
import { TurnSettings } from "../settings/settings.ts";
import { cwd, type MethodEntry, sessionId } from "./entry.ts";

const watchId = z.string().min(1).describe("The id, or a unique prefix of it.");

export const WATCH_METHODS = {
  "watch/add": {
    about: "Sends the session a prompt whenever something happens, with no more rights than this connection has now.",
    agents: {
      sessionId: "ownSession",
      settings: "settings",
      worktree: { mayNot: "make a worktree through Hearth", value: true },
      mayMerge: { mayNot: "let a session merge", value: true },
    },
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: WatchOrder.extend({
      sessionId,
      settings: TurnSettings.optional().describe("For the turns that it starts."),
    }),
    result: WatchInfo.extend({ notes: z.array(z.string()).optional().describe("What its setter should know.") }),
  },
  "watch/list": {
    about: "The watches of one session or of all, oldest first.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId: sessionId.optional() }),
    result: z.object({ watches: z.array(WatchInfo) }),
  },
  "watch/remove": {
    about: "Ends a watch. A turn that it has started goes on. An agent can end only what agents have set.",
    agents: {},
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ watchId }),
    result: WatchInfo,
  },
  "watch/wait": {
    about:
      "Returns when a watch next fires or, given `on`, when that happens. Nothing is stored, and no model is asked.",
    agents: { cwd: "ownFolder" },
    effect: "read",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      cwd,
      watchId: watchId.optional(),
      on: Trigger.optional().describe("A job needs a watch of its session."),
      timeoutSeconds: z.number().positive().max(86_400).default(600),
    }),
    result: z.object({ hasFired: z.boolean(), text: z.string().describe("What happened, or why the wait is over.") }),
  },
} as const satisfies Record<string, MethodEntry>;
