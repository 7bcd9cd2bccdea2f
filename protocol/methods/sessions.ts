import * as z from "zod";
import { Cost } from "../content/cost.ts";
import { Outcome, UndoScope } from "../content/event-parts.ts";
import { Trigger } from "../content/watch.ts";
import { LandingStatus, LandingStep, WorktreeChoice, WorktreeInfo } from "../content/worktree.ts";
import { AgentProfile } from "../settings/profile.ts";
import { AddedFolders, SessionSettings } from "../settings/settings.ts";
import { cwd, dryRun, FilesUndone, type MethodEntry, nothing, sessionId } from "./entry.ts";

const agent = z.string().min(1).optional().describe("The id of the main agent, which is copied into the profile.");

export const SessionInfo = z
  .object({
    sessionId: z.string(),
    title: z.string(),
    cwd: z.string(),
    parentId: z.string().optional().describe("The session that spawned this sub-agent."),
    state: z.enum(["running", "waiting", "idle"]),
    outcome: Outcome.optional().describe("How a turn ended, until a person has looked or prompted again."),
    reason: z.string().optional().describe("The reason for `outcome`, unless that is `completed`."),
    turnId: z.string().optional().describe("The turn under way."),
    goal: z
      .object({ command: z.string(), tries: z.int(), checks: z.int(), isMet: z.boolean() })
      .optional()
      .describe("That of the turn under way, or else of the last turn."),
    rest: z
      .object({ reason: z.string(), until: z.number().optional(), needsClient: z.boolean() })
      .optional()
      .describe("Set while the running turn, or a sub-agent of it, sleeps. Without `until` it is paused."),
    watching: z
      .object({ count: z.int(), on: Trigger, nextAt: z.number().optional(), problem: z.string().optional() })
      .optional()
      .describe("How many watches it has, and the one that has a problem, is due first, or else is oldest."),
    worktree: WorktreeInfo.optional().describe("The one that was made for it, also once that is gone."),
    landing: z
      .object({ step: LandingStep.optional(), status: LandingStatus.optional(), reason: z.string().optional() })
      .optional()
      .describe("`step` while it is landing. Afterwards `status` and `reason`, until its next turn."),
    branch: z.string().optional().describe("In `session/get`, the branch that its folder is on."),
    queued: z.int(),
    seq: z.int(),
    createdAt: z.number(),
    updatedAt: z.number(),
    cost: Cost,
    match: z.string().optional().describe("In a search, the text around the newest hit."),
  })
  .meta({ id: "SessionInfo" });
export type SessionInfo = z.infer<typeof SessionInfo>;

export const ContextPart = z.object({ name: z.string(), tokens: z.int() });
export type ContextPart = z.infer<typeof ContextPart>;

export const SESSION_METHODS = {
  "session/create": {
    about: "Starts a session in a folder.",
    agents: {
      cwd: "ownFolder",
      settings: "settings",
      worktree: { mayNot: "make a worktree through Hearth", unless: false },
    },
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      cwd,
      settings: SessionSettings.optional(),
      profile: AgentProfile.optional(),
      agent,
      worktree: WorktreeChoice.optional(),
    }),
    result: z.object({
      sessionId: z.string(),
      worktree: z
        .object({
          cwd: z.string(),
          branch: z.string(),
          notes: z.array(z.string()).describe("For the user: what was provided, and what comes next."),
        })
        .optional(),
    }),
  },
  "session/get": {
    about: "Describes one session.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: SessionInfo,
  },
  "session/context": {
    about: "What fills the model's window, in tokens. The parts are estimates, the largest first.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: z.object({
      provider: z.string(),
      model: z.string(),
      picked: z.string().optional().describe("Set if Hearth picked the model: says which, and why."),
      window: z.int().optional(),
      used: z.int(),
      parts: z.array(ContextPart),
    }),
  },
  "session/tools": {
    about: "The tools that the session's model has or could have, and the profile that decides it.",
    agents: { sessionId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: z.object({
      tools: z.array(z.object({ name: z.string(), description: z.string(), isOn: z.boolean() })),
      profile: AgentProfile,
    }),
  },
  "session/list": {
    about: "Lists or searches sessions, the most recently used first.",
    agents: { cwd: "projectFolder", parentId: "projectSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({
      cwd: cwd.optional(),
      query: z.string().max(1000).optional().describe("Words that one message or title must hold."),
      parentId: sessionId.optional().describe("Its sub-agents. Otherwise they are found only by a query."),
      inTurn: z.boolean().optional().describe("Only those that are running or waiting."),
      unseen: z.boolean().optional().describe("Only those that have an `outcome`."),
      inWorktree: z
        .boolean()
        .optional()
        .describe("Only those whose worktree is open. `cwd` then means its whole project."),
      limit: z.int().min(1).max(1000).default(50),
      cursor: z.int().optional().describe("The `nextCursor` of the page before."),
    }),
    result: z.object({ sessions: z.array(SessionInfo), nextCursor: z.int().optional() }),
  },
  "session/markSeen": {
    about: "Says that a person has been shown how the session's turn ended, which clears its `outcome`.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      turnId: z.string().optional().describe("Only if the outcome is this turn's."),
    }),
    result: nothing,
  },
  "session/typing": {
    about:
      "Says that a person is writing a prompt, so that the connection to the provider is open by the time it is sent. " +
      "The provider gets a HEAD request without a key. Nothing is logged, and a failure is left for the prompt to report.",
    agents: "refused",
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: nothing,
  },
  "session/update": {
    about: "Renames a session or changes its folder, settings (merged) or profile (replaced).",
    agents: {
      sessionId: "ownSession",
      settings: "settings",
      cwd: { mayNot: "change a session's folder" },
      addDirs: { mayNot: "add folders to a session" },
      profile: { mayNot: "change a session's profile" },
      agent: { mayNot: "change a session's profile" },
    },
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({
      sessionId,
      title: z.string().trim().min(1).max(200).optional(),
      cwd: cwd.optional(),
      addDirs: AddedFolders.optional().describe("Replaces the folders that each later prompt of a user's also gets."),
      settings: SessionSettings.optional(),
      profile: AgentProfile.optional(),
      agent,
    }),
    result: SessionInfo,
  },
  "session/fork": {
    about: "Copies a session up to the end of a turn, by default its last finished one.",
    agents: { sessionId: "ownSession" },
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, turnId: z.string().min(1).optional() }),
    result: z.object({ sessionId: z.string() }),
  },
  "session/undo": {
    about: "Takes back turns, and keeps what others changed since. On `Conflict` nothing is touched.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: true,
    params: z.strictObject({
      sessionId,
      turnId: z
        .string()
        .min(1)
        .optional()
        .describe("That turn and all after it. By default the last; for `files`, the last that changed any."),
      what: UndoScope.default("files"),
      dryRun,
    }),
    result: z.object({
      turns: z.array(z.string()).describe("The ids of the turns taken back, oldest first."),
      ...FilesUndone.shape,
      prompt: z.string().optional().describe("The earliest prompt that left the conversation."),
    }),
  },
  "session/diff": {
    about: "The net change that a session made to files, leaving out what was undone.",
    agents: { sessionId: "ownSession" },
    effect: "read",
    retry: "safe",
    keepsAlive: false,
    params: z.strictObject({ sessionId, turnId: z.string().min(1).optional().describe("From that turn on.") }),
    result: z.object({ diff: z.string() }),
  },
  "session/delete": {
    about: "Deletes a session that is not in a turn.",
    agents: "refused",
    effect: "write",
    retry: "unsafe",
    keepsAlive: false,
    params: z.strictObject({ sessionId }),
    result: nothing,
  },
} as const satisfies Record<string, MethodEntry>;
