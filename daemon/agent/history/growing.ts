import type { EventType, SessionEvent } from "../../../protocol/events/events.ts";
import type { Message } from "../../providers/common/provider.ts";
import { deriveHistory, voidsThinking } from "./history.ts";

/** The start of a history, which no later reply, result or prompt can change. */
interface Settled {
  binding: string;
  events: SessionEvent[];
  messages: Message[];
  shown: Set<string>;
}

const TOLD = new Set<EventType>([
  "user.message",
  "assistant.message",
  "tool.finished",
  "context.added",
  "history.pruned",
  "history.compacted",
  "history.replaced",
  "history.repaired",
]);

/** By a log's first event, so that an entry lasts as long as the log is in memory. */
const settledOf = new WeakMap<object, Settled>();

/**
 * What `deriveHistory` gives, at the cost of only what is new since the last call. Earlier messages are the same
 * objects each time, so what is made of them can be remembered too. They must not be changed.
 */
export function growingHistory(log: readonly SessionEvent[], binding: string): Message[] {
  const events = log.filter(({ type }) => TOLD.has(type));
  const last = settledOf.get(log[0] ?? log);
  const settled =
    last && holds(last, events, binding) ? last : { binding, events: [], messages: [], shown: new Set<string>() };
  settledOf.set(log[0] ?? log, settled);

  const added = events.slice(settled.events.length);
  const closed = added.splice(0, lastSeam(added, binding));
  settled.messages = settled.messages.concat(deriveHistory(closed, binding, undefined, settled.shown));
  settled.events = settled.events.concat(closed);

  const shown = new Set<string>();
  const has = (original: string): boolean => settled.shown.has(original) || shown.has(original);
  return settled.messages.concat(deriveHistory(added, binding, undefined, { has, add: (id) => shown.add(id) }));
}

function holds(settled: Settled, events: SessionEvent[], binding: string): boolean {
  const { length } = settled.events;
  const next = events[length];
  return (
    settled.binding === binding &&
    next !== undefined &&
    opensMessage(next) &&
    settled.events.every(({ seq }, index) => events[index]?.seq === seq) &&
    !events.slice(length).some((event) => voidsThinking(event, binding))
  );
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
