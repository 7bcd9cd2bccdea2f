import * as z from "zod";
import { Review, WorkSummary } from "../content/review.ts";
import { TurnSettings } from "../settings/settings.ts";
import { type MethodEntry, nothing, sessionId } from "./entry.ts";

const hunkId = z.string().min(1).describe("The id, or a unique prefix of it.");
const hunkIds = z.array(hunkId).min(1).max(5000);

export const REVIEW_METHODS = {
  "review/get": {
    about: "A session's changes, by file and hunk.",
    agents: { sessionId: "ownSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: Review,
  },
  "review/keep": {
    about: "Marks hunks as read and accepted, for every client. No file changes.",
    agents: "refused",
    effect: "write",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, hunkIds, isKept: z.boolean().default(true) }),
    result: nothing,
  },
  "review/revert": {
    about:
      "Takes hunks out of the files, all or none. `session/undo` puts them back. The model is told at its next turn.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({ sessionId, hunkIds }),
    result: z.object({ files: z.array(z.string()) }),
  },
  "review/comment": {
    about: "Sends comments on hunks to the session's agent, as one prompt that quotes their lines.",
    agents: "refused",
    effect: "write",
    retry: "withId",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      id: z.string().min(1).max(200).optional().describe("As for `session/prompt`."),
      comments: z
        .array(z.strictObject({ hunkId, text: z.string().regex(/\S/, "the comment is empty").max(20_000) }))
        .min(1)
        .max(200),
      settings: TurnSettings.optional().describe("For that turn only."),
    }),
    result: z.object({ turnId: z.string() }),
  },
  "review/summaries": {
    about: "For a board: each session's branch and changed files, and where two collide. It may be a few seconds old.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionIds: z.array(sessionId).max(200) }),
    result: z.object({ summaries: z.array(WorkSummary) }),
  },
} as const satisfies Record<string, MethodEntry>;
