import { hash } from "node:crypto";
import type { ToolCallBlock } from "../../../protocol/content/content.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import { oneLine } from "../../../protocol/text.ts";
import { type Ending, stopped } from "../../log/ending.ts";
import { hasFailed, isEndedCommand, stepsOf } from "../history/commands.ts";
import type { ModelContext } from "../model/ask.ts";
import { eventsOfTurn } from "./this-turn.ts";

type Result = EventOf<"tool.finished">;

const WARN_AT = 3;
const STOP_AT = 8;
const WAITS = /(\$|[;&|(]|\bdo) *(sleep|wait)\b/;
const TIMINGS = /\d+\.\d+|\d+ ?m?s\b|\d\d:\d\d:\d\d/g;
/** What these bring comes from somebody who may have changed anything. */
const OTHERS_WORK = ["spawn_agents", "ask_user"];

/** A call with its result, as far as it takes to know it again. */
interface Act {
  key: string;
  summary: string;
  failed: boolean;
  mayChange: boolean;
}

interface Repeat {
  act: Act;
  times: number;
}

const acts = new WeakMap<Result, Act>();

/** Warns a model that goes round in circles, and stops the turn if it keeps on. */
export function checkForLoop(turn: ModelContext): Ending | undefined {
  const repeats = repeatsIn(roundsOf(turn));
  const last = repeats.at(-1);
  if (!last) return undefined;
  const { act, times } = last;
  const what = `${oneLine(act.summary, 120)} ${act.failed ? "failed" : "gave the same result"} ${times} times`;
  if (times >= STOP_AT) {
    const reason = `The model is in a loop, though it was warned: ${what}, with no progress in between.`;
    return stopped(`${reason} Prompt again with a hint, or choose another model.`, "loop");
  }
  if (times === WARN_AT && repeats.at(-2)?.times !== WARN_AT) {
    const text =
      `You are in a loop: ${what}, with no progress in between. Try another way, or say what blocks you. ` +
      `If you are waiting for something, sleep in the command. The turn is stopped at ${STOP_AT} times.`;
    turn.transcript.append({ type: "context.added", topic: "loop", text });
  }
  return undefined;
}

/**
 * For each round, the act in it that has come most often since the last progress. Progress is an act that is new, so
 * an edit that only goes back to an earlier one is none. A new read excuses other reads, but cannot mend a failure.
 */
function repeatsIn(rounds: Act[][]): (Repeat | undefined)[] {
  const seen = new Set<string>();
  const [failures, others] = [new Map<string, number>(), new Map<string, number>()];
  const countsOf = ({ failed }: Act): Map<string, number> => (failed ? failures : others);
  return rounds.map((round) => {
    const distinct = [...new Map(round.map((act) => [act.key, act])).values()];
    for (const act of distinct) {
      if (!seen.has(act.key)) {
        others.clear();
        if (act.mayChange) failures.clear();
      }
      seen.add(act.key);
      countsOf(act).set(act.key, (countsOf(act).get(act.key) ?? 0) + 1);
    }
    return distinct
      .map((act) => ({ act, times: countsOf(act).get(act.key) ?? 0 }))
      .sort((a, b) => b.times - a.times)[0];
  });
}

/** The acts of each reply since the user last spoke, without those that wait for something. */
function roundsOf(turn: ModelContext): Act[][] {
  let rounds: Act[][] = [];
  let calls: ToolCallBlock[] = [];
  for (const event of eventsOfTurn(turn)) {
    if (event.type === "user.message") rounds = [];
    if (event.type === "assistant.message") {
      calls = event.blocks.filter((block) => block.type === "tool_call");
      rounds.push([]);
    }
    if (event.type !== "tool.finished" || isPolling(event)) continue;
    const act = acts.get(event) ?? actOf(event, calls.find(({ id }) => id === event.callId)?.input);
    acts.set(event, act);
    rounds.at(-1)?.push(act);
  }
  return rounds;
}

function isPolling(result: Result): boolean {
  return stepsOf(result).some(
    (step) => step.details?.job?.isRunning || (isEndedCommand(step) && WAITS.test(step.summary)),
  );
}

function actOf(result: Result, input: unknown): Act {
  const { tool, summary, text, diff, images } = result;
  const steps = stepsOf(result);
  const failed = steps.some(hasFailed);
  // The words of a failure vary with clocks and temporary names, and those of a command with its timings.
  const outcome = failed ? "failed" : [steps.some(isEndedCommand) ? text.replace(TIMINGS, "") : text, diff, images];
  const hasActed = steps.some((step) => isEndedCommand(step) || (step.ok && step.details?.effect !== "read"));
  return {
    key: hash("sha1", JSON.stringify([tool, input, outcome])),
    summary,
    failed,
    mayChange: hasActed || OTHERS_WORK.includes(tool),
  };
}
