import fc from "fast-check";
import { expect, test } from "vitest";
import { growingHistory } from "../../../daemon/agent/history/growing.ts";
import { deriveHistory } from "../../../daemon/agent/history/history.ts";
import { withoutRewound } from "../../../daemon/log/rewind.ts";
import { jsonBody } from "../../../daemon/providers/common/json-body.ts";

const asLog = (events) => ({ events, all: (wanted) => events.filter(({ type }) => type === wanted) });
const image = { mediaType: "image/png", data: "AA==" };
const reply = (blocks, binding = "b") => ({ type: "assistant.message", binding, blocks });
const thought = { type: "thinking", text: "Hm.", native: { signature: "s" } };
const native = (block) => ({ type: "native", native: block });
const callsIn = (log) => log.filter(({ type }) => type === "tool.finished").map(({ callId }) => callId);
const round = (id, result) => [
  reply([thought, { type: "tool_call", id, name: "read_file", input: {} }]),
  ...(result ? [{ type: "tool.finished", callId: id, ok: true, text: id, ...result }] : []),
];

const USUAL = {
  prompt: (id) => [
    { type: "turn.started", turnId: id },
    { type: "user.message", text: id },
  ],
  answer: (id) => [reply([{ type: "text", text: id }])],
  call: (id) => round(id, { images: [image] }),
  repeat: (id, log) => round(id, { sameAs: callsIn(log)[0] }),
  news: (id) => [{ type: "context.added", topic: "t", digest: id, text: id }],
};
const RARE = {
  blank: () => [reply([thought, { type: "text", text: " " }])],
  unanswered: (id) => round(id),
  search: (id) => [reply([{ type: "text", text: id }, native({ type: "server_tool_use", id })])],
  found(_id, log) {
    const open = log.findLast(({ type, blocks }) => type === "user.message" || blocks?.[1]?.native?.id);
    const result = native({ type: "web_search_tool_result", tool_use_id: open?.blocks?.[1].native.id ?? "none" });
    return [reply([result, { type: "text", text: "Found." }])];
  },
  otherModel: (id) => [reply([thought, { type: "text", text: id }], "other")],
  prune: (_id, log) => [{ type: "history.pruned", callIds: callsIn(log).slice(0, 2) }],
  compact: (id) => [{ type: "history.compacted", summary: id, userWords: [], keptMessages: 2 }],
  fewerImages: () => [{ type: "history.repaired", dropped: "images", keptImages: 1 }],
  rewind: (_id, log) => [
    { type: "session.undone", what: "both", turnIds: [log.findLast(({ turnId }) => turnId).turnId] },
  ],
};

test("a history that grows event by event is the history of the whole log", () => {
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.constantFrom(...Object.values(USUAL)) },
    fc.constantFrom(...Object.values(RARE)),
  );
  const property = fc.property(fc.array(fc.tuple(step, fc.boolean()), { minLength: 10, maxLength: 40 }), (steps) => {
    const log = [{ type: "session.created", seq: 0 }];
    for (const [index, [make, isAsked]] of [[USUAL.prompt, true], ...steps].entries()) {
      for (const body of make(`id${index}`, log)) {
        log.push({ ...body, seq: log.length });
        const events = withoutRewound(log);
        if (isAsked)
          expect(JSON.stringify(growingHistory(asLog(events), "b"))).toBe(JSON.stringify(deriveHistory(events, "b")));
      }
    }
  });
  fc.assert(property, { seed: 24, numRuns: 400 });
});

test("earlier messages are made once", () => {
  const bodies = [...USUAL.prompt("a"), ...USUAL.call("b"), ...USUAL.call("c"), ...USUAL.call("d")];
  const log = bodies.map((body, seq) => ({ ...body, seq }));
  expect(growingHistory(asLog(log.slice(0, -2)), "b")[2]).toBe(growingHistory(asLog(log), "b")[2]);
});

test("a body that is encoded in pieces is its JSON", async () => {
  const field = fc.oneof(fc.jsonValue({ maxDepth: 0 }), fc.array(fc.object()), fc.array(fc.string()), fc.constant());
  const property = fc.asyncProperty(fc.dictionary(fc.string(), field), async (body) => {
    for (const _again of [1, 2]) expect(Buffer.concat(await jsonBody(body)).toString()).toBe(JSON.stringify(body));
  });
  await fc.assert(property, { seed: 24 });
});

test("a list that grows, and whose items are replaced, is encoded as it stands", async () => {
  const list = [];
  for (let index = 0; index < 70; index++) {
    list.push({ index });
    list[(index * 7) % list.length] = { replacedAt: index };
    expect(Buffer.concat(await jsonBody({ list })).toString()).toBe(JSON.stringify({ list }));
  }
});
