import { createHash, hash } from "node:crypto";
import { isAbsolute } from "node:path";
import type { Parent } from "../../../protocol/content/event-parts.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import { PROJECT_KEYS, type SessionSettings } from "../../../protocol/settings/settings.ts";
import { oneLine } from "../../../protocol/text.ts";
import { realPathOf } from "../../../tools/folder.ts";
import type { Fingerprint } from "../../store/logs.ts";
import type { FrozenPrefix } from "../../store/prefixes.ts";
import { newId } from "../../store/sqlite/ids.ts";
import type { Log } from "./log.ts";

/** An event that is ready to be stored. */
export interface Admitted {
  sessionId: string;
  by: string;
  at: number;
  body: EventBody;
  prefix?: FrozenPrefix;
}

/** What an untrusted project may choose, less the model, which means nothing without its provider. */
const KEPT_SETTINGS: readonly string[] = PROJECT_KEYS.filter((key) => key !== "model");
const NOT_QUEUED = { delivery: "queue", unattended: "deny", role: "user" } as const;

/** Turns a log into sessions of our own, in which nothing is left open and nothing that it chose holds any power. */
export class Admission {
  private readonly content = createHash("sha256");
  private firstPrompt: string | undefined;
  private messages = 0;
  private lastAt = 0;

  constructor(
    private readonly lead: Log,
    private readonly format: string,
    /** For a log that names no folder. */
    private readonly defaultCwd: string,
  ) {}

  /** Complete once the events have been read. Times and made-up ids stay out, since a copy can have others. */
  get fingerprint(): Fingerprint {
    const source = hash("sha256", JSON.stringify([this.format, this.lead.header.sourceId, this.firstPrompt]));
    const digest = this.content.copy().update(`${source}${this.lead.header.title}`).digest("hex");
    return { source, digest, messages: this.messages, lastAt: this.lastAt };
  }

  async *events(sessionId: string, log = this.lead, parent?: Parent): AsyncGenerator<Admitted> {
    const { header } = log;
    const children = new Map<string, { id: string; parent: Parent }>();
    const open = new Map<string, EventBody>();
    const queued = new Set<string>();
    let at = Math.trunc(header.startedAt);
    let isCreated = false;
    const admit = (body: EventBody, by = this.format): Admitted => ({ sessionId, by, at, body });

    for await (const { at: time, ...event } of log.events()) {
      const by = "by" in event ? String(event.by) : undefined;
      if (!isCreated) {
        const { cwd = header.cwd, settings = {}, profile = {} } = event.type === "session.created" ? event : {};
        yield admit({ type: "session.created", cwd: this.folder(cwd), settings: kept(settings), profile, parent }, by);
      }
      isCreated = true;
      at = Math.trunc(time);
      if (event.type === "session.created") continue;
      this.note(event, at);

      if (event.type === "agent.spawned" && !children.has(event.childSessionId))
        children.set(event.childSessionId, { id: newId(), parent: { sessionId, ...callOf(event) } });
      if ("childSessionId" in event && event.childSessionId)
        event.childSessionId = children.get(event.childSessionId)?.id ?? newId();
      if (event.type === "prompt.queued") queued.add(event.promptId);
      if (event.type === "user.message" && !queued.delete(event.promptId)) {
        // Search and the title go by the inbox.
        const { promptId, turnId, text } = event;
        yield admit({ type: "prompt.queued", promptId, turnId, text, ...NOT_QUEUED }, by);
      }
      trackOpen(open, event);
      const prefix = event.type === "prefix.frozen" ? log.prefix(event.hash) : undefined;
      yield { ...admit(this.disarmed(event), by), prefix };
    }
    if (!isCreated) return;
    for (const closing of [...open.values()].reverse()) yield admit(closing);
    if (header.title?.trim()) yield admit({ type: "session.updated", title: oneLine(header.title, 200) });

    for await (const subAgent of log.subAgents()) {
      const child = children.get(subAgent.header.sourceId);
      children.delete(subAgent.header.sourceId);
      yield* this.events(child?.id ?? newId(), subAgent, child?.parent ?? { sessionId, turnId: "", callId: "" });
    }
  }

  private note(event: EventBody, at: number): void {
    this.lastAt = Math.max(this.lastAt, at);
    if (event.type === "user.message") this.firstPrompt ??= event.text;
    if (event.type === "user.message" || event.type === "assistant.message") this.messages++;
    this.content.update(event.type);
    if ("text" in event) this.content.update(event.text);
    if ("blocks" in event) this.content.update(JSON.stringify(event.blocks));
  }

  private disarmed(event: EventBody): EventBody {
    if (event.type === "request.served") return { ...event, imported: true };
    if (event.type === "prompt.queued") return { ...event, settings: event.settings && kept(event.settings) };
    if (event.type !== "session.updated") return event;
    const { settings, cwd, title } = event;
    return {
      ...event,
      title: title && oneLine(title, 200),
      cwd: cwd === undefined ? undefined : this.folder(cwd),
      settings: settings && kept(settings),
      addDirs: undefined,
    };
  }

  private folder(cwd: string | undefined): string {
    if (!cwd || !isAbsolute(cwd) || cwd.includes("\0")) return this.defaultCwd;
    try {
      return realPathOf(cwd);
    } catch {
      // Another user's folder cannot even be looked at.
      return cwd;
    }
  }
}

function callOf({ turnId, callId }: Omit<Parent, "sessionId">): Omit<Parent, "sessionId"> {
  return { turnId, callId };
}

function kept(settings: SessionSettings): SessionSettings {
  return Object.fromEntries(Object.entries(settings).filter(([key]) => KEPT_SETTINGS.includes(key)));
}

/** Keeps, for each turn and approval that has not ended, the event that would end it. */
function trackOpen(open: Map<string, EventBody>, event: EventBody): void {
  if (event.type === "turn.started" || (event.type === "prompt.queued" && event.promptId === event.turnId)) {
    const { turnId } = event;
    open.set(`turn ${turnId}`, { type: "turn.ended", turnId, status: "interrupted", reason: "The log ends here." });
  } else if (event.type === "approval.requested") {
    const { approvalId } = event;
    open.set(`approval ${approvalId}`, { type: "approval.resolved", approvalId, decision: "withdrawn" });
  } else if (event.type === "turn.ended") open.delete(`turn ${event.turnId}`);
  else if (event.type === "approval.resolved") open.delete(`approval ${event.approvalId}`);
}
