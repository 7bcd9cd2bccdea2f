import fc from "fast-check";
import { expect, test } from "vitest";
import { claudeCode } from "../../../daemon/interchange/claude-code/format.ts";
import { codex } from "../../../daemon/interchange/codex/format.ts";
import { exported, historyOf, IMAGE, load, ours, saveLog } from "./logs.ts";

const FORMATS = { claudeCode, codex };

const words = fc.oneof(
  fc.string({ unit: "grapheme", minLength: 1 }).map((text) => `${text}.`),
  fc.constantFrom(
    "a\u2028b\r\n",
    "<system-reminder>mine",
    "<environment_context>",
    "Exit code: 1",
    "<image>",
    '{"output":"x","metadata":{"exit_code":0}}',
  ),
);
const said = fc.record({ text: words, images: fc.constant([IMAGE]) }, { requiredKeys: ["text"] });
const call = fc.record({
  input: fc.dictionary(fc.constantFrom("path", "input"), words),
  ok: fc.boolean(),
  result: fc.option(said),
});
const round = fc.record({
  text: words,
  calls: fc.array(call, { maxLength: 3 }),
  news: fc.option(words, { freq: 2 }),
  compaction: fc.option(fc.tuple(words, fc.array(words, { maxLength: 2 }), fc.nat(3)), { freq: 2 }),
});
const turns = fc.array(fc.record({ prompt: said, rounds: fc.array(round, { maxLength: 3 }), undo: fc.nat(9) }), {
  minLength: 1,
  maxLength: 5,
});

function session(plan) {
  const live = [];
  return plan.flatMap(({ prompt, rounds, undo }, turn) => {
    const events = rounds.flatMap(({ text, calls, news, compaction }, round) => {
      const id = (index) => `call_${turn}_${round}_${index}`;
      const thinking = { type: "thinking", text: "private thought", native: { signature: "s" } };
      return [
        ours.reply(thinking, text, ...calls.map(({ input }, index) => ours.call(id(index), "read", input))),
        ...(news ? [{ type: "context.added", topic: "news", text: news }] : []),
        ...calls.flatMap(({ ok, result }, index) => (result ? ours.result(id(index), "", { ...result, ok }) : [])),
        ...(compaction ? [ours.compaction(...compaction)] : []),
      ];
    });
    live.push(`t${turn}`);
    const rewind = undo >= 8 && live.length > 2 ? [ours.rewind(...live.splice(7 - undo))] : [];
    return [...ours.turn(`t${turn}`, prompt, events), ...rewind];
  });
}

async function through(format, events) {
  const text = await exported(format, events);
  expect(text).not.toContain("private thought");
  const loaded = await load(format, saveLog(text));
  expect([...loaded.tally.unreadable, ...loaded.tally.records.unknown, ...loaded.tally.fields.unknown]).toEqual([]);
  return loaded.events;
}

/** Without what a reader makes up, and what only one of the formats holds. */
function essence(events) {
  return events.map(({ turnId, promptId, topic, cause, tokensBefore, tokensAfter, ...rest }) => rest);
}

test("saving and loading keeps what the model is sent, and again keeps every event, within and across formats", async () => {
  const formats = fc.constantFrom(...Object.keys(FORMATS));
  await fc.assert(
    fc.asyncProperty(turns, formats, formats, async (plan, first, second) => {
      const original = session(plan);
      const loaded = await through(FORMATS[first], original);
      expect(historyOf(loaded)).toEqual(historyOf(original));
      expect(essence(await through(FORMATS[second], loaded))).toEqual(essence(loaded));
    }),
    { seed: 8, numRuns: 80 },
  );
});
