import type { Image, ToolCallBlock } from "../../../protocol/content/content.ts";
import { withoutNative } from "../../agent/history/server-calls.ts";
import { CallIds, validToolName } from "./call-ids.ts";
import type { ConversationEvent, Events } from "./conversation.ts";
import { NO_RESULT } from "./recorder.ts";

type Of<Type> = Extract<ConversationEvent, { type: Type }>;

export interface Result {
  callId: string;
  ok: boolean;
  text: string;
  images?: Image[];
}

/** A task that a call gave to a sub-agent. */
export type Spawn = Pick<Of<"agent.spawned">, "callId" | "childSessionId" | "agent" | "prompt">;

export interface ReplyStep extends Pick<Of<"assistant.message">, "at" | "model" | "usage"> {
  type: "reply";
  /** Thinking is not among them: without its signature, the other tool's provider would refuse it. */
  blocks: ({ type: "text"; text: string } | ToolCallBlock)[];
  /** One for each call, in their order. */
  results: Result[];
  spawns: Spawn[];
}

export type Step = Of<"user.message"> | Of<"context.added"> | Of<"history.compacted"> | ReplyStep;

export function asNotice(text: string): string {
  return `<hearth-notice>\n${text}\n</hearth-notice>`;
}

/**
 * What an exporter writes, in order. Rewound turns are left out, and a compaction comes before the messages that it
 * kept, so that it simply stands in for all that precedes it.
 */
export async function* exportSteps(events: Events): AsyncGenerator<Step> {
  const { rewound, compactions } = await lookAhead(events);
  const ids = new CallIds();
  const awaited = new Map<string, Result>();
  let held: Step[] = [];
  let index = -1;
  for await (const event of events()) {
    index++;
    while ((rewound[0]?.to ?? index) < index) rewound.shift();
    if (index >= (rewound[0]?.from ?? Infinity)) continue;
    const compaction = compactions.get(index);
    if (compaction || event.type === "user.message" || event.type === "assistant.message") {
      yield* held;
      held = compaction ?? [];
      awaited.clear();
    }
    if (event.type === "user.message" || event.type === "context.added") held.push(event);
    else if (event.type === "assistant.message") held.push(...replyStep(event, ids, awaited));
    else if (event.type === "agent.spawned") {
      const { childSessionId, agent, prompt } = event;
      const callId = awaited.get(event.callId)?.callId;
      if (callId)
        held.findLast((step) => step.type === "reply")?.spawns.push({ callId, childSessionId, agent, prompt });
    } else if (event.type === "tool.finished") {
      Object.assign(awaited.get(event.callId) ?? {}, { ok: event.ok, text: event.text, images: event.images });
    }
  }
  yield* held;
}

function replyStep(event: Of<"assistant.message">, ids: CallIds, awaited: Map<string, Result>): ReplyStep[] {
  const step: ReplyStep = {
    type: "reply",
    at: event.at,
    model: event.model,
    usage: event.usage,
    blocks: [],
    results: [],
    spawns: [],
  };
  for (const block of event.blocks) {
    if (block.type === "text" && block.text.trim()) step.blocks.push({ type: "text", text: withoutNative(block).text });
    if (block.type !== "tool_call") continue;
    const result = { callId: ids.claim(block.id), ok: false, text: NO_RESULT };
    step.blocks.push({ type: "tool_call", id: result.callId, name: validToolName(block.name), input: block.input });
    step.results.push(result);
    awaited.set(block.id, result);
  }
  return step.blocks.length > 0 ? [step] : [];
}

interface Outlook {
  rewound: { from: number; to: number }[];
  compactions: Map<number, Step[]>;
}

/** Finds, by the index of events, the spans that were rewound and the place of each compaction that still holds. */
async function lookAhead(events: Events): Promise<Outlook> {
  const turnStarts = new Map<string, number>();
  const messages: number[] = [];
  const rewound: Outlook["rewound"] = [];
  let cuts: { index: number; place: number; event: Step }[] = [];
  let index = -1;
  for await (const event of events()) {
    index++;
    if (event.type === "turn.started") turnStarts.set(event.turnId, index);
    else if (event.type === "user.message" || event.type === "assistant.message") messages.push(index);
    else if (event.type === "history.compacted") {
      const place = event.keptMessages > 0 ? (messages.at(-event.keptMessages) ?? 0) : index;
      cuts.push({ index, place, event });
    } else if (event.type === "session.undone" && event.what !== "files") {
      const from = turnStarts.get(event.turnIds[0] ?? "") ?? 0;
      while ((messages.at(-1) ?? -1) >= from) messages.pop();
      while ((rewound.at(-1)?.from ?? -1) >= from) rewound.pop();
      cuts = cuts.filter((cut) => cut.index < from);
      rewound.push({ from, to: index });
    }
  }
  // A compaction that keeps what an earlier one had replaced makes that one void.
  const compactions = new Map<number, Step[]>();
  let earliest = Infinity;
  for (const { place, event } of cuts.toReversed()) {
    if (place > earliest) continue;
    compactions.set(place, [event, ...(compactions.get(place) ?? [])]);
    earliest = place;
  }
  return { rewound, compactions };
}
