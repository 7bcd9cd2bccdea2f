import * as z from "zod";
import { Image, JsonObject } from "../content/content.ts";
import { Delivery, Unattended } from "../content/event-parts.ts";
import { Gather } from "../content/gather.ts";
import { Until } from "../content/goal.ts";
import type { SessionEvent } from "../events/events.ts";
import { TurnSettings } from "../settings/settings.ts";
import { type MethodEntry, nothing, sessionId } from "./entry.ts";
import { SessionInfo } from "./sessions.ts";

/** Only the type is imported, so that the daemon need not build every event's schema. */
const AnyEvent = z.looseObject({ type: z.string(), seq: z.int() }) as z.ZodType as z.ZodType<SessionEvent>;

export const TURN_METHODS = {
  "session/prompt": {
    about: "Stores a prompt and returns at once. The turn runs with this connection's environment.",
    agents: { sessionId: "ownSession", settings: "settings" },
    effect: "write",
    retry: "withId",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      text: z.string().regex(/\S/, "the prompt is empty"),
      images: z.array(Image).max(20).optional(),
      id: z.string().min(1).max(200).optional().describe("Sending the same id again returns the first `turnId`."),
      compact: z
        .boolean()
        .optional()
        .describe("The turn only compacts the conversation; `text` says what to dwell on."),
      review: z
        .strictObject({ target: z.string().min(1).max(500).optional() })
        .optional()
        .describe(
          "A read-only sub-agent reviews the session's changes, or a branch or commit, and its findings are the reply.",
        ),
      gather: Gather.optional(),
      outputSchema: JsonObject.optional().describe(
        "A JSON Schema. The turn completes only with an `output.set` that fits.",
      ),
      until: Until.optional().describe("Makes the turn a goal: it completes only when this check passes."),
      detached: z.boolean().optional().describe("Nobody waits for the turn, so it sleeps through limits and outages."),
      delivery: Delivery.default("queue").describe("`steer` joins the turn under way at its next step."),
      unattended: Unattended.default("deny").describe("What an approval does when no approver is subscribed."),
      settings: TurnSettings.optional().describe("For this turn only."),
    }),
    result: z.object({ turnId: z.string() }),
  },
  "session/events": {
    about: "A page of events, oldest first, for reading a long session from its end. The first of all has `seq` 1.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      before: z.int().min(1).optional().describe("The page ends just before this `seq`. By default, at the end."),
      limit: z.int().min(1).max(1000).default(200).describe("A page of large events holds fewer."),
      type: z.string().optional().describe("Only events of this type."),
    }),
    result: z.object({ sessionId: z.string(), events: z.array(AnyEvent) }),
  },
  "session/subscribe": {
    about: "Replays the events after `after`, sends the text in flight, returns, and goes on live.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, after: z.int().min(0).default(0) }),
    result: z.object({ sessionId: z.string(), seq: z.int() }),
  },
  "session/unsubscribe": {
    about: "Ends a subscription.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: nothing,
  },
  "session/cancel": {
    about: "Cancels the turn or landing under way, or the turn named, and ends its processes.",
    agents: { sessionId: "ownSession" },
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      turnId: z.string().optional(),
      withdraw: z
        .array(z.string())
        .optional()
        .describe("The `id`s of prompts to take out of the inbox first, so that none of them starts."),
    }),
    result: z.object({
      cancelled: z.boolean(),
      withdrawn: z.array(z.string()).optional().describe("Those of `withdraw` that no turn had read yet."),
    }),
  },
  "session/resume": {
    about: "Lets the prompts that were queued before a restart go on, with this connection's environment.",
    agents: "refused",
    effect: "write",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: SessionInfo,
  },
} as const satisfies Record<string, MethodEntry>;
