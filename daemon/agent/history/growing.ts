import type { EventType, SessionEvent } from "../../../protocol/events/events.ts";
import { atOnce, forEachInStretches, inStretches, type Steps } from "../../../tools/pace.ts";
import type { Transcript } from "../../log/transcript.ts";
import type { Message } from "../../providers/common/provider.ts";
import { messageTokens } from "../../providers/common/tokens.ts";
import { derivingHistory, voidsThinking } from "./history.ts";

type Log = Pick<Transcript, "events" | "all">;

/** The start of a history, which no later reply, result or prompt can change. */
interface Settled {
  /** How many events it is made of, and the `seq` of the last. */
  count: number;
  seq: number;
  messages: Message[];
  shown: Set<string>;
}

interface History {
  /** The binding, and the number of rewinds. While they hold, events are only added. */
  basis: string;
  count: number;
  messages: Message[];
  settled: Settled;
}

const TOLD: readonly EventType[] = [
  "user.message",
  "assistant.message",
  "tool.finished",
  "context.added",
  "history.pruned",
  "history.compacted",
  "history.replaced",
  "history.repaired",
];

/** By a log's first event, so that an entry lasts as long as the log is in memory. */
const histories = new WeakMap<object, History>();

/**
 * What `deriveHistory` gives, at the cost of only what is new since the last call. Earlier messages are the same
 * objects each time, so what is made of them can be remembered too. Neither they nor the list may be changed.
 */
export function growingHistory(log: Log, binding: string): Message[] {
  return atOnce(growing(log, binding));
}

/** Does the work of the next `growingHistory`, and of its estimate, with other clients served in between. */
export async function growHistory(log: Log, binding: string): Promise<void> {
  const before = histories.get(log.events[0] ?? log)?.settled.messages ?? [];
  const messages = await inStretches(growing(log, binding));
  const known = messages[0] === before[0] ? before.length : 0;
  await forEachInStretches(messages.slice(known), (message) => messageTokens([message]));
}

function* growing(log: Log, binding: string): Steps<Message[]> {
  const key = log.events[0] ?? log;
  const basis = `${binding} ${log.all("session.undone").length}`;
  const count = TOLD.reduce((sum, type) => sum + log.all(type).length, 0);
  const last = histories.get(key);
  if (last?.basis === basis && last.count === count) return last.messages;
  histories.delete(key);

  let settled = last?.basis === basis ? last.settled : undefined;
  let added = settled ? toldAfter(log, settled.seq) : [];
  if (!settled || settled.count + added.length !== count || !goesOn(added, binding)) {
    settled = { count: 0, seq: -1, messages: [], shown: new Set() };
    added = toldAfter(log, settled.seq);
  }
  yield;
  const { shown } = settled;
  const closed = added.splice(0, lastSeam(added, binding));
  settled = {
    count: settled.count + closed.length,
    seq: closed.at(-1)?.seq ?? settled.seq,
    messages: settled.messages.concat(yield* derivingHistory(closed, binding, shown)),
    shown,
  };

  const shownLater = new Set<string>();
  const has = (original: string): boolean => shown.has(original) || shownLater.has(original);
  const open = yield* derivingHistory(added, binding, { has, add: (id) => shownLater.add(id) });
  const messages = settled.messages.concat(open);
  histories.set(key, { basis, count, messages, settled });
  return messages;
}

function toldAfter({ events }: Log, seq: number): SessionEvent[] {
  const start = seq < 0 ? 0 : events.findLastIndex((event) => event.seq <= seq) + 1;
  return events.slice(start).filter(({ type }) => TOLD.includes(type));
}

/** Whether these events leave the messages before them as they were. */
function goesOn(added: SessionEvent[], binding: string): boolean {
  const [next] = added;
  return next !== undefined && opensMessage(next) && !added.some((event) => voidsThinking(event, binding));
}

/** The last place where the events can be cut so that the histories of the two parts add up to the whole. */
function lastSeam(events: SessionEvent[], binding: string): number {
  let seam = 0;
  // A call that the provider runs itself may be answered in any reply up to the next prompt.
  let mayBeSearching = false;
  for (const [index, event] of events.entries()) {
    if (event.type === "user.message") mayBeSearching = false;
    if (event.type === "assistant.message") mayBeSearching ||= event.blocks.some(({ type }) => type === "native");
    if (voidsThinking(event, binding)) seam = 0;
    else if (!mayBeSearching && opensMessage(event)) seam = index;
  }
  return seam;
}

function opensMessage(event: SessionEvent): boolean {
  return (
    event.type === "assistant.message" &&
    event.blocks.some((block) => block.type === "tool_call" || (block.type === "text" && block.text.trim() !== ""))
  );
}
