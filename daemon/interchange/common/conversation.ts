import * as z from "zod";
import { JsonObject, type Usage } from "../../../protocol/content/content.ts";
import type { EventBody } from "../../../protocol/events/events.ts";

/** One of our own events, with its time. A stored `SessionEvent` is one too. */
export type ConversationEvent = EventBody & { at: number };

export const Header = z.object({
  format: z.string(),
  sourceId: z.string().describe("The session's id in its own tool. An export is written under this id, a UUID."),
  startedAt: z.number(),
  cwd: z.string().optional(),
  title: z.string().optional(),
  version: z.string().optional().describe("Of the program that wrote the log."),
  parentId: z.string().optional().describe("Set on a sub-agent's log."),
  original: z.array(JsonObject).describe("The log's own header records, which an export to `format` replays."),
  subAgents: z
    .array(z.object({ sourceId: z.string(), path: z.string() }))
    .describe("The logs that were found for the `childSessionId`s of `agent.spawned` events."),
});
export type Header = z.infer<typeof Header>;

/** Each call starts from the first event again, so that nobody has to hold a whole conversation in memory. */
export type Events = () => AsyncIterable<ConversationEvent> | Iterable<ConversationEvent>;

export interface Conversation {
  header: Header;
  events: Events;
}

export type Counts = Map<string, number>;
export type Fate = "carried" | "leftOut" | "unknown";

/** What became of a log's content. */
export interface Tally {
  records: Record<Fate, Counts>;
  fields: Record<Fate, Counts>;
  /** Lines that were skipped: the first thousand, and how many there were in all. */
  unreadable: { line: number; reason: string }[];
  unreadableCount: number;
  /** Lines whose parent is absent, and which were joined to the record before them. */
  bridged: number[];
  /** Lines of messages that are on another branch than the one written last. */
  abandoned: number[];
  prompts: number;
  replies: number;
  compactions: number;
  toolCalls: Counts;
  toolFailures: Counts;
  /** Replies by model. */
  models: Counts;
  tokens: Usage;
}

export type Environment = Record<string, string | undefined>;

/** Where a sub-agent stands in its family, by the ids of the export. */
export interface Descent {
  leadId: string;
  parentId: string;
  /** 1 for a sub-agent of the lead's. */
  depth: number;
  /** Its tasks, in order. */
  tasks: { callId: string; agent: string; prompt: string }[];
}

export interface Format {
  name: string;
  /** Judges by the first readable records of a file, as `firstRecords` gives them. */
  recognise(records: JsonObject[]): boolean;
  /** `tally` is complete once the events have been read to their end. Reading them again adds nothing to it. */
  read(path: string, tally: Tally): Promise<Conversation>;
  /** The log's lines, each with its line feed. */
  write(header: Header, events: Events, descent?: Descent): AsyncIterable<string>;
}

export interface ForeignFormat extends Format {
  /** The tool's own sessions, without those of sub-agents. */
  findLogs(env: Environment): Promise<string[]>;
  /** Where the tool looks for this session. */
  placeOf(header: Header, env: Environment): string;
  /** Where a sub-agent's log belongs, given the path of the lead's. Nothing if that path leaves no place for it. */
  subAgentPath(leadPath: string, header: Header): string | undefined;
  /** The file that ties a sub-agent's log to its calls, where the format has one. */
  subAgentNote?(path: string, descent: Descent): { path: string; text: string };
}

export function newTally(): Tally {
  const byFate = (): Record<Fate, Counts> => ({ carried: new Map(), leftOut: new Map(), unknown: new Map() });
  return {
    records: byFate(),
    fields: byFate(),
    unreadable: [],
    unreadableCount: 0,
    bridged: [],
    abandoned: [],
    prompts: 0,
    replies: 0,
    compactions: 0,
    toolCalls: new Map(),
    toolFailures: new Map(),
    models: new Map(),
    tokens: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
  };
}

const MOST_NAMES = 1000;
const MOST_LISTED_LINES = 1000;

export function count(counts: Counts, name: string, more = 1): void {
  const key = counts.size < MOST_NAMES || counts.has(name) ? name : "(others)";
  counts.set(key, (counts.get(key) ?? 0) + more);
}

export function countUnreadable(tally: Tally, line: number, reason: string): void {
  if (++tally.unreadableCount <= MOST_LISTED_LINES) tally.unreadable.push({ line, reason });
}

function countEvent(tally: Tally, event: EventBody): void {
  if (event.type === "user.message") tally.prompts++;
  if (event.type === "history.compacted") tally.compactions++;
  if (event.type === "tool.finished" && !event.ok) count(tally.toolFailures, event.tool);
  if (event.type !== "assistant.message") return;
  tally.replies++;
  count(tally.models, event.model);
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) tally.tokens[kind] += event.usage[kind];
  for (const block of event.blocks) if (block.type === "tool_call") count(tally.toolCalls, block.name);
}

/** Makes `Events` of a reader. Only the first reading counts. */
export function countedOnce(tally: Tally, read: (tally: Tally) => AsyncIterable<ConversationEvent>): Events {
  const uncounted = [tally];
  return async function* () {
    const current = uncounted.pop() ?? newTally();
    for await (const event of read(current)) {
      countEvent(current, event);
      yield event;
    }
  };
}
