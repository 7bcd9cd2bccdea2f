import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { splitAttachments } from "../../protocol/content/attachments.ts";
import type { EventOf, SessionEvent } from "../../protocol/events/events.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { AgentDefinition, AgentProfile } from "../../protocol/settings/profile.ts";
import type { SessionSettings, Settings } from "../../protocol/settings/settings.ts";
import { middleCut, oneLine } from "../../protocol/text.ts";
import { ToolError } from "../../tools/tool.ts";
import { digestOf } from "../agent/compaction/digest.ts";
import { deriveHistory } from "../agent/history/history.ts";
import type { AgentTool, Report, Task } from "../agent/tools/agent-tool.ts";
import { allows } from "../agent/tools/toolbox.ts";
import { DAEMON_NAME } from "../log/caller.ts";
import { leadOf, waitingAbove } from "../log/family.ts";
import type { Turn } from "../log/turn.ts";
import { BYTES_PER_TOKEN } from "../providers/common/tokens.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { RemovalServices } from "../worktrees/remove.ts";
import type { Actor } from "../worktrees/site.ts";
import { childProfile } from "./child-profile.ts";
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

  async run(tasks: Task[], callId: string): Promise<Report[]> {
    const { turn } = this;
    if (waitingAbove(this.services.store, turn.sessionId).length >= LIMITS.agentDepth) {
      throw new ToolError(`Sub-agents may be nested only ${LIMITS.agentDepth} deep. Do this yourself.`);
    }
    const spawned = turn.transcript.all("agent.spawned").filter((event) => event.turnId === turn.turnId);
    const earlier = spawned.filter((event) => event.callId === callId);
    if (spawned.length - earlier.length + tasks.length > LIMITS.agentsInTurn) {
      throw new ToolError(`One turn may spawn only ${LIMITS.agentsInTurn} sub-agents. Do the rest yourself.`);
    }

    // In order, since that is how a call that is made again knows which sub-agent has which task.
    const children: [Task, string][] = [];
    for (const [index, task] of tasks.entries())
      children.push([task, earlier[index]?.childSessionId ?? (await this.spawn(task, callId))]);
    const warming = new Map<string, Promise<unknown>>();
    const outcomes = children.map(async ([task, childId]) => {
      const sibling = warming.get(task.agent.id);
      if (!sibling) warming.set(task.agent.id, this.hasBegun(childId));
      await sibling;
      return this.perform(task, childId);
    });
    // All must have settled first, or one could log its end after the turn's.
    await Promise.allSettled(outcomes);
    turn.signal.throwIfAborted();
    return Promise.all(outcomes);
  }

  private async spawn({ agent, prompt: brief, hasWorktree }: Task, callId: string): Promise<string> {
    const { store, log } = this.services;
    const { sessionId, turnId, transcript, prompt: own } = this.turn;
    const { cwd: here, settings } = store.sessions.get(sessionId);
    const prompt = splitAttachments(brief).typed;
    const childSessionId = newId();
    const createIn = (cwd: string, claim?: (sessionId: string) => void): void => {
      const created = {
        type: "session.created",
        cwd,
        settings: { ...settings, ...this.settingsOf(agent) },
        profile: childProfile(agent, this.profile, this.parent.tools),
        parent: { sessionId, turnId, callId },
      } as const;
      const title = oneLine(`${agent.id}: ${prompt}`, 80);
      log.appendWith(() => claim?.(childSessionId), childSessionId, own.by, created, {
        type: "session.updated",
        title,
      });
    };
    if (!hasWorktree) createIn(here);
    else
      await (await import("./child-worktree.ts")).inNewWorktree(
        this.services,
        { cwd: here, task: prompt },
        this.actor,
        createIn,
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

  private async perform(task: Task, childId: string): Promise<Report> {
    const { store } = this.services;
    const { scheduler, turnId, signal, caller, prompt: own, transcript } = this.turn;
    const agent = task.agent.id;
    let childTurnId = store.prompts.turnOfKey(childId, TASK_KEY);
    const text = childTurnId ? "" : await this.briefOf(task);
    signal.throwIfAborted();
    if (!childTurnId && scheduler.isDraining)
      return { agent, ok: false, text: "Not started: Hearth is stopping.", ms: 0 };
    childTurnId ??= scheduler.prompt(
      store.sessions.get(childId),
      {
        sessionId: childId,
        id: TASK_KEY,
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

    const report = reportOf(agent, [...store.events.forwards(childId)], childTurnId);
    if (task.hasWorktree) {
      const { handOver } = await import("./child-worktree.ts");
      report.text = `${await handOver(this.services, childId, oneLine(task.prompt, 72), this.actor)}\n${report.text}`;
    }
    if (!transcript.last("agent.finished", (event) => event.childSessionId === childId)) {
      const { usage, cost } = (await store.ledger.totals("model", { since: 0, sessionId: childId })).total;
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
function reportOf(agent: string, log: SessionEvent[], turnId: string): Report {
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
  if (end?.status === "completed") return { agent, ok: true, text: said || "It finished, and reported nothing.", ms };
  const why = end
    ? `It ${end.status === "failed" ? "failed" : `was ${end.status}`}: ${end.reason}`
    : "Its end could not be saved.";
  return {
    agent,
    ok: false,
    text: `${why}\nWhat it had changed by then stays changed.${said && `\nIts last words: ${said}`}`,
    ms,
  };
}
