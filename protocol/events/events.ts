import * as z from "zod";
import { Block, Container, Image, JsonObject, ToolResult, Usage } from "../content/content.ts";
import { Cost, ServedRequest } from "../content/cost.ts";
import {
  ApprovalRequest,
  CompactionCause,
  Decision,
  Delivery,
  Denial,
  Origin,
  Parent,
  PlainMessage,
  PlanStep,
  Role,
  StoppedBy,
  TurnStatus,
  Unattended,
  UndoScope,
} from "../content/event-parts.ts";
import { Gather } from "../content/gather.ts";
import { ChangedFile, GoalCheck, Receipt, Until } from "../content/goal.ts";
import { Trigger } from "../content/watch.ts";
import { LandingCheck, LandingEnd, LandingStep } from "../content/worktree.ts";
import { AgentProfile } from "../settings/profile.ts";
import { AddedFolders, SessionSettings, TurnSettings } from "../settings/settings.ts";

const turnId = z.string();
const callId = z.string();
const relayedFrom = z.string().optional().describe("Set on a copy of that sub-agent's event.");

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, meaning: string, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape }).describe(meaning);
}

export const EventBody = z.discriminatedUnion("type", [
  event("session.created", "The first event of every session.", {
    cwd: z.string(),
    settings: SessionSettings,
    profile: AgentProfile,
    parent: Parent.optional(),
  }),
  event("session.updated", "The fields that are present have a new value.", {
    title: z.string().optional(),
    cwd: z.string().optional(),
    settings: SessionSettings.optional(),
    profile: AgentProfile.optional(),
    addDirs: AddedFolders.optional(),
    forkedFrom: z.string().optional(),
    modeChosenBy: Role.optional().describe("Set if `mode` or `autoApprove` was given, even with its old value."),
  }),
  event("session.undone", "These turns were taken back. Unless `what` is `files`, later requests leave them out.", {
    turnIds: z.array(turnId).describe("Oldest first."),
    what: UndoScope,
    files: z.array(z.string()).describe("The files that were put back."),
  }),
  event("prompt.queued", "A prompt is safe in the inbox. `turnId` is the turn that will read it.", {
    promptId: z.string(),
    turnId,
    key: z.string().optional(),
    text: z.string(),
    images: z.array(Image).optional(),
    compact: z.boolean().optional(),
    review: z.object({ target: z.string().optional() }).optional(),
    gather: Gather.optional(),
    outputSchema: JsonObject.optional(),
    until: Until.optional(),
    detached: z.boolean().optional(),
    delivery: Delivery,
    unattended: Unattended,
    role: Role,
    origin: Origin.optional(),
    settings: TurnSettings.optional(),
    serverVariable: z
      .string()
      .optional()
      .describe("The variable that gave its base URL, which whoever resumes it must set."),
    server: z
      .object({ provider: z.string(), hash: z.string() })
      .optional()
      .describe("With the SHA-256 of its base URL, which whoever resumes it must match."),
  }),
  event("turn.started", "The agent begins to work on a prompt.", { turnId, until: Until.optional() }),
  event("turn.sleeping", "The turn waits out a limit or an outage.", {
    turnId,
    until: z.number().describe("Milliseconds since 1970."),
    reason: z.string(),
  }),
  event("turn.paused", "The turn is held. `reason` ends with the command that lets it go on.", {
    turnId,
    reason: z.string(),
    needsClient: z.boolean().describe("It lacks a key or variables, as opposed to being held by `work/pause`."),
  }),
  event("turn.resumed", "The turn goes on after a sleep, a pause or a restart.", { turnId }),
  event("goal.checking", "Hearth runs a goal's check. Its output streams as a command's does.", {
    turnId,
    command: z.string(),
    attempt: z.int(),
  }),
  event("goal.checked", "A run of a goal's check is over.", {
    turnId,
    ...GoalCheck.shape,
    tests: z.array(ChangedFile).describe("As in the receipt."),
    scripts: z.array(ChangedFile),
    fingerprint: z.string().describe("The same for two tries with the same changes and the same failure."),
  }),
  event("prefix.frozen", "The system prompt and tools that requests start with from here on.", {
    hash: z.string(),
    reason: z.string(),
  }),
  event("user.message", "A prompt enters the conversation.", {
    turnId,
    promptId: z.string(),
    text: z.string(),
    images: z.array(Image).optional(),
    origin: Origin.optional(),
  }),
  event("context.added", "Hearth tells the model something, such as that the instructions changed.", {
    topic: z.string(),
    text: z.string(),
    digest: z.string().optional(),
  }),
  event("assistant.message", "One whole reply from the model.", {
    turnId,
    model: z.string(),
    binding: z.string().describe("The provider, model and prefix that its `native` parts are valid for."),
    blocks: z.array(Block),
    usage: Usage,
    contextTokens: z.number().optional().describe("The conversation's size, where `usage` adds up several passes."),
    container: Container.optional().describe("The provider's sandbox for a search, which later requests name."),
  }),
  event("assistant.withdrawn", "A reply that was cut or unusable. It is shown, and never sent back.", {
    turnId,
    text: z.string(),
    thinking: z.string(),
  }),
  event("request.served", "A request was charged for, whatever became of its reply.", {
    turnId,
    ...ServedRequest.shape,
    project: z.string().describe("The repository's main checkout, also in a worktree, or else the working folder."),
    effort: z.string(),
    imported: z.literal(true).optional().describe("It was paid for elsewhere, and counts in no total."),
    searches: z.int().optional().describe("By the provider's own search tool."),
  }),
  event("request.retrying", "A request failed and is sent again after `delayMs`.", {
    turnId,
    attempt: z.int(),
    delayMs: z.number(),
    reason: z.string(),
  }),
  event("history.repaired", "The provider does not take a part of the request, so later requests omit that part.", {
    dropped: z
      .enum(["thinking", "images", "schemas"])
      .describe("After `schemas`, requests hold only the portable part of the tools' schemas."),
    keptImages: z.int().optional().describe("With `images`, how many of the newest stay. By default none does."),
  }),
  event("history.pruned", "From here on, requests hold stubs in place of these results, and no earlier thinking.", {
    turnId,
    callIds: z.array(callId),
    tokensSaved: z.int().describe("In each request, by estimate."),
  }),
  event("history.compacting", "The model is writing a summary of the conversation.", {
    turnId,
    cause: CompactionCause,
  }),
  event("history.compacted", "From here on, requests hold a summary in place of the earlier conversation.", {
    turnId,
    cause: CompactionCause,
    summary: z.string(),
    userWords: z.array(z.string()).describe("The user's messages, which go with the summary as they were written."),
    keptMessages: z.int().describe("How many of the last prompts and replies stay whole, with their results."),
    tokensBefore: z.int(),
    tokensAfter: z.int().describe("An estimate."),
  }),
  event("history.replaced", "From here on, a sub-agent's requests hold these in place of its earlier conversation.", {
    turnId,
    messages: z.array(PlainMessage),
  }),
  event("followups.suggested", "Prompts that the user might send next.", { followups: z.array(z.string()) }),
  event("plan.updated", "The model's plan, whole.", { steps: z.array(PlanStep) }),
  event("output.set", "The turn's structured result. The last one counts.", { turnId, output: z.unknown() }),
  event("tool.started", "A call is about to act.", { turnId, callId, tool: z.string(), summary: z.string() }),
  event("tool.progressed", "A batch finished these calls; they are never run again.", {
    turnId,
    callId,
    results: z.array(ToolResult),
  }),
  event("tool.finished", "A call's one result.", {
    turnId,
    callId,
    tool: z.string(),
    ...ToolResult.shape,
    sameAs: callId.optional().describe("An earlier read with the same text. A request holds that text only once."),
  }),
  event("approval.requested", "The turn waits for a person.", {
    ...ApprovalRequest.shape,
    childSessionId: relayedFrom,
  }),
  event("approval.resolved", "The question is closed, for every client.", {
    approvalId: z.string(),
    decision: z.enum([...Decision.options, "withdrawn"]),
    feedback: z.string().optional(),
    childSessionId: relayedFrom,
  }),
  event("approval.revoked", "The user took back a rule that answers of `always` gave, here or in a sub-agent.", {
    rule: z.string(),
  }),
  event("agent.spawned", "A sub-agent has a task, in a session of its own. A later task may name the same session.", {
    turnId,
    callId,
    childSessionId: z.string(),
    agent: z.string(),
    prompt: z.string(),
  }),
  event("agent.finished", "A sub-agent's task is over. The totals are this task's, and include its own sub-agents.", {
    turnId,
    childSessionId: z.string(),
    agent: z.string(),
    ok: z.boolean(),
    usage: Usage,
    cost: Cost,
  }),
  event(
    "hook.finished",
    "A hook has seen a tool call, a prompt or a reply. `key` keeps it from being run for that again.",
    {
      turnId,
      hook: z.string(),
      key: z.string(),
      verdict: z.enum(["passed", "objected", "failed", "asked", "halted"]),
      text: z.string(),
      input: JsonObject.optional().describe("What the hook changed the call's input to."),
    },
  ),
  event("watch.added", "The session will be prompted when this happens.", {
    watchId: z.string(),
    on: Trigger,
    text: z.string(),
    nextAt: z.number().optional(),
    expiresAt: z.number(),
  }),
  event("watch.ended", "A watch was removed, has expired or has reached a limit.", {
    watchId: z.string(),
    cause: z.enum(["removal", "expiry", "firings", "budget", "failure"]),
    reason: z.string(),
  }),
  event("review.marked", "The user accepted these hunks, or took that back.", {
    hunkIds: z.array(z.string()),
    isKept: z.boolean(),
  }),
  event(
    "review.reverted",
    "The user took hunks out of the files. `session.undone` names `revertId` if they come back.",
    {
      revertId: z.string(),
      files: z.array(z.string()),
      hunks: z.int(),
      diff: z.string().describe("Those hunks as they were, cut to 8,000 characters."),
    },
  ),
  event("landing.queued", "The session's worktree waits for its turn to land.", {
    landingId: z.string(),
    branch: z.string(),
    base: z.string(),
    check: LandingCheck.optional(),
    ahead: z.int().describe("How many landings of the repository come first."),
  }),
  event("landing.progressed", "A landing begins a step. The check's output streams as a command's does.", {
    landingId: z.string(),
    step: LandingStep,
    text: z.string().describe("For the user."),
  }),
  event("landing.ended", "A landing is over. Unless it `landed`, the base is where it was.", {
    landingId: z.string(),
    ...LandingEnd.shape,
  }),
  event("worktree.removed", "The session's worktree is gone. It goes on in the folder that the worktree came from.", {
    cause: z.enum(["landed", "discarded"]),
    branch: z.string(),
  }),
  event("job.ended", "A background job has ended by itself. The model is told with its next request.", {
    job: z.int(),
    command: z.string(),
    ok: z.boolean(),
    status: z.string(),
  }),
  event("notice", "Something that the user should know.", {
    level: z.enum(["info", "warning"]),
    text: z.string(),
    watchId: z.string().optional().describe("Set if this watch can do nothing until the user acts."),
  }),
  event("turn.ended", "The turn is over. `reason` says why unless it completed.", {
    turnId,
    status: TurnStatus,
    reason: z.string().optional(),
    stoppedBy: StoppedBy.optional().describe("Set if one of these stopped it."),
    denials: z
      .array(Denial)
      .optional()
      .describe("What a rule or a hook refused, or nobody could be asked about, in sub-agents too."),
    reply: z.string().optional().describe("The text of the turn's last reply, cut to a million characters."),
    cost: Cost.optional().describe("With its sub-agents."),
    receipt: Receipt.optional().describe("Set if the turn had a goal."),
    changed: z
      .object({ count: z.int(), files: z.array(ChangedFile).describe("The first 100.") })
      .optional()
      .describe("Set if the turn's tools, commands or sub-agents changed files."),
  }),
]);
export type EventBody = z.infer<typeof EventBody>;

export const Envelope = z.object({
  sessionId: z.string(),
  seq: z.int().describe("Rises by one with each event of the session."),
  at: z.number().describe("Milliseconds since 1970."),
  by: z.string().describe("The name of the client that caused it, or `hearth`."),
});

export type SessionEvent = EventBody & z.infer<typeof Envelope>;
export type EventType = EventBody["type"];
export type EventOf<Type extends EventType> = Extract<SessionEvent, { type: Type }>;

export const Delta = z.object({
  sessionId: z.string(),
  kind: z
    .enum(["text", "thinking", "tool_input", "output", "fault"])
    .describe(
      "`output` is a running command's. `fault` is why no event will follow: the log cannot be written, or was deleted.",
    ),
  text: z.string(),
  offset: z.int().describe("How much of this kind came before in this reply or command, in UTF-16 units."),
  tool: z.string().optional(),
});
export type Delta = z.infer<typeof Delta>;

export const Clients = z.object({
  sessionId: z.string(),
  others: z.array(z.string()).describe("The names of the other subscribers."),
});
export type Clients = z.infer<typeof Clients>;
