import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { splitAttachments } from "../../protocol/content/attachments.ts";
import type { EventBody, EventOf, SessionEvent } from "../../protocol/events/events.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { AgentDefinition, AgentProfile } from "../../protocol/settings/profile.ts";
import type { SessionSettings, Settings } from "../../protocol/settings/settings.ts";
import { middleCut, oneLine } from "../../protocol/text.ts";
import { ToolError } from "../../tools/tool.ts";
import { digestOf } from "../agent/compaction/digest.ts";
import { deriveHistory } from "../agent/history/history.ts";
import type { AgentTool, FollowUp, Report, Task } from "../agent/tools/agent-tool.ts";
import { allows } from "../agent/tools/toolbox.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import { leadOf, waitingAbove } from "../log/family.ts";
import type { Turn } from "../log/turn.ts";
import { BYTES_PER_TOKEN } from "../providers/common/tokens.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { RemovalServices } from "../worktrees/remove.ts";
import type { Actor } from "../worktrees/site.ts";
import { childProfile } from "./child-profile.ts";
import { type Assignment, assign, requireFree } from "./follow-up.ts";
import type { Scheduler } from "./scheduler.ts";

/** A provider's cache can be read only once the response that writes it has begun. */
const LONGEST_HOLD_MS = 2000;
const CONTEXT_TOKENS = 30_000;
/** The prompt's key, which makes sending it again harmless. */
const TASK_KEY = "task";

/**
 * One turn's sub-agents. Their sessions and results are all in the log, so a call that is made again after a restart
 * finds the ones that it had spawned, and waits for them.
 */
export class Delegation {
  constructor(
    private readonly services: RemovalServices,
    private readonly turn: Turn & { scheduler: Scheduler },
    /** What the sub-agents inherit from. */
    private readonly parent: { settings: Settings; tools: ReadonlyMap<string, AgentTool> },
  ) {}

  async run(given: (Task | FollowUp)[], callId: string): Promise<Report[]> {
    const { turn } = this;
    const { store } = this.services;
    const tasks = given.map((task) => assign(store, turn, task));
    if (waitingAbove(store, turn.sessionId).length >= LIMITS.agentDepth) {
      throw new ToolError(`Sub-agents may be nested only ${LIMITS.agentDepth} deep. Do this yourself.`);
    }
    const spawned = turn.transcript.all("agent.spawned").filter((event) => event.turnId === turn.turnId);
    const earlier = spawned.filter((event) => event.callId === callId);
    if (spawned.length - earlier.length + tasks.length > LIMITS.agentsInTurn) {
      throw new ToolError(`One turn may spawn only ${LIMITS.agentsInTurn} sub-agents. Do the rest yourself.`);
    }

    for (const task of tasks.slice(earlier.length)) requireFree(store, task, tasks);

    // In order, since that is how a call that is made again knows which sub-agent has which task.
    const children: [Assignment, string][] = [];
    for (const [index, task] of tasks.entries())
      children.push([task, earlier[index]?.childSessionId ?? (await this.spawn(task, callId))]);
    const warming = new Map<string, Promise<unknown>>();
    const outcomes = children.map(async ([task, childId]) => {
      const kind = task.earlierId ?? task.agent.id;
      const sibling = warming.get(kind);
      if (!sibling) warming.set(kind, this.hasBegun(childId));
      await sibling;
      return this.perform(task, childId, callId);
    });
    // All must have settled first, or one could log its end after the turn's.
    await Promise.allSettled(outcomes);
    turn.signal.throwIfAborted();
    return Promise.all(outcomes);
  }

  /** A sub-agent that goes on is set up as a new one is, since its parent's folder, settings and tools may have changed. */
  private async spawn({ agent, prompt: brief, hasWorktree, earlierId }: Assignment, callId: string): Promise<string> {
    const { store, log } = this.services;
    const { sessionId, turnId, transcript, prompt: own } = this.turn;
    const { cwd: here, settings } = store.sessions.get(sessionId);
    const prompt = splitAttachments(brief).typed;
    const childSessionId = earlierId ?? newId();
    const worktree = store.worktrees.of(childSessionId);
    const setUpIn = (cwd: string, claim?: (sessionId: string) => void): void => {
      const setup = {
        cwd,
        settings: { ...settings, ...this.settingsOf(agent) },
        profile: childProfile(agent, this.profile, this.parent.tools),
      };
      const events: EventBody[] = earlierId
        ? [{ type: "session.updated", ...setup, cwd: cwd === store.sessions.get(earlierId).cwd ? undefined : cwd }]
        : [
            { type: "session.created", ...setup, parent: { sessionId, turnId, callId } },
            { type: "session.updated", title: oneLine(`${agent.id}: ${prompt}`, 80) },
          ];
      const claimAnew = (): void => {
        if (claim && worktree) store.worktrees.delete(worktree.id);
        claim?.(childSessionId);
      };
      log.appendWith(claimAnew, childSessionId, own.by, ...events);
    };
    if (worktree?.state === "open") setUpIn(store.sessions.get(childSessionId).cwd);
    else if (!hasWorktree) setUpIn(here);
    else
      await (await import("./child-worktree.ts")).inNewWorktree(
        this.services,
        { cwd: here, task: prompt },
        this.actor,
        setUpIn,
      );
    transcript.append({ type: "agent.spawned", turnId, callId, childSessionId, agent: agent.id, prompt });
    return childSessionId;
  }

  private settingsOf({ id, model, toolNames }: AgentDefinition): SessionSettings {
    const { provider, agentModels, webSearch } = this.parent.settings;
    const chosen = new Map(Object.entries(agentModels)).get(id);
    return {
      provider,
      model: chosen ?? model ?? this.parent.settings.model,
      webSearch: webSearch && allows(this.profile, "web_search") && toolNames.includes("web_search"),
    };
  }

  private get actor(): Actor {
    const { caller, signal, sessionId } = this.turn;
    const session = this.services.store.sessions.get(sessionId);
    return { caller, signal, session, chosen: { ...session.settings, sandbox: this.parent.settings.sandbox } };
  }

  private get profile(): AgentProfile {
    return this.services.store.sessions.get(this.turn.sessionId).profile;
  }

  private async hasBegun(childId: string): Promise<void> {
    const done = new AbortController();
    const signal = AbortSignal.any([done.signal, this.turn.signal]);
    await Promise.race([
      once(this.turn.scheduler.responses, childId, { signal }),
      sleep(LONGEST_HOLD_MS, undefined, { signal }),
    ]).catch(() => {});
    done.abort();
  }

  private async perform(task: Assignment, childId: string, callId: string): Promise<Report> {
    const { store } = this.services;
    const { scheduler, turnId, signal, caller, prompt: own, transcript } = this.turn;
    const agent = task.agent.id;
    const key = task.earlierId ? `${TASK_KEY} ${turnId} ${callId}` : TASK_KEY;
    let childTurnId = store.prompts.turnOfKey(childId, key);
    const text = childTurnId ? "" : await this.briefOf(task);
    signal.throwIfAborted();
    if (!childTurnId && scheduler.isDraining)
      return { agent, sessionId: childId, ok: false, text: "Not started: Hearth is stopping.", ms: 0 };
    childTurnId ??= scheduler.prompt(
      store.sessions.get(childId),
      {
        sessionId: childId,
        id: key,
        text,
        delivery: "queue",
        unattended: own.unattended,
        settings: { ...own.settings, ...this.settingsOf(task.agent) },
      },
      { ...caller, role: own.role },
      { origin: "agent" },
    );
    while (scheduler.isUnderWay(childId, childTurnId)) await once(scheduler, "change", { signal });
    // A start that could not be written is tried again later, when nobody would be waiting for it.
    if (store.prompts.queued(childId).some(({ id }) => id === childTurnId))
      await scheduler.cancel(store.sessions.get(childId), childTurnId, DAEMON_NAME);

    const report = { agent, sessionId: childId, ...reportOf([...store.events.forwards(childId)], childTurnId) };
    if (task.hasWorktree) {
      const { handOver } = await import("./child-worktree.ts");
      report.text = `${await handOver(this.services, childId, oneLine(task.prompt, 72), this.actor)}\n${report.text}`;
    }
    const start = transcript.last("agent.spawned", (event) => event.childSessionId === childId);
    const end = transcript.last("agent.finished", (event) => event.childSessionId === childId);
    if (start && start.seq > (end?.seq ?? 0)) {
      const since = task.earlierId ? start.at : 0;
      const { usage, cost } = (await store.ledger.totals("model", { since, sessionId: childId })).total;
      transcript.append({ type: "agent.finished", turnId, childSessionId: childId, agent, ok: report.ok, usage, cost });
    }
    return report;
  }

  private async briefOf({ agent, prompt, includesContext }: Task): Promise<string> {
    const { store } = this.services;
    const attach = (name: string, text: string): string => `\n\n<attachment name="${name}">\n${text}\n</attachment>`;
    let brief = prompt;
    if (includesContext) {
      const messages = deriveHistory(this.turn.transcript.events, "");
      // The last message holds stand-ins for the results of the calls that are still open, such as this one.
      brief += attach("the conversation of the agent that sent you", digestOf(messages.slice(0, -1), CONTEXT_TOKENS));
    }
    if (agent.id === "reviewer") {
      const lead = leadOf(store, this.turn);
      const { diffSession } = await import("../undo/undo-session.ts");
      const diff = await diffSession(store, store.sessions.get(lead.sessionId), lead.turnId);
      if (diff) brief += attach("this turn's changes", middleCut(diff, CONTEXT_TOKENS * BYTES_PER_TOKEN));
    }
    return brief;
  }
}

/** However a child's turn ended, that is its result. */
function reportOf(log: SessionEvent[], turnId: string): Pick<Report, "ok" | "text" | "ms"> {
  const last = <Type extends SessionEvent["type"]>(type: Type): EventOf<Type> | undefined =>
    log.findLast(
      (event): event is EventOf<Type> => event.type === type && "turnId" in event && event.turnId === turnId,
    );
  const [start, end, reply, output] = [
    last("turn.started"),
    last("turn.ended"),
    last("assistant.message"),
    last("output.set"),
  ];
  const said = output
    ? JSON.stringify(output.output)
    : (reply?.blocks ?? [])
        .map((block) => (block.type === "text" ? block.text : ""))
        .join("")
        .trim();
  const ms = start && end ? end.at - start.at : 0;
  if (end?.status === "completed") return { ok: true, text: said || "It finished, and reported nothing.", ms };
  const why = end
    ? `It ${end.status === "failed" ? "failed" : `was ${end.status}`}: ${end.reason}`
    : "Its end could not be saved.";
  return {
    ok: false,
    text: `${why}\nWhat it had changed by then stays changed.${said && `\nIts last words: ${said}`}`,
    ms,
  };
}
