import Sqlite from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { portableSchema } from "../../../daemon/providers/portable-schema.ts";
import { call, ofType, YOLO } from "../../support/index.ts";
import { startProviders } from "../../support/providers.ts";
import { geminiFaults, grammarFaults } from "../../support/schema-referee.ts";

const AWKWARD = {
  type: "object",
  properties: {
    pattern: { type: "string", pattern: "\\S", description: "Kept." },
    tree: { $ref: "#/$defs/node" },
    anything: true,
    count: { type: ["integer", "null"], maximum: 9 },
    kind: { oneOf: [{ const: "a" }, { enum: [1, 2] }] },
    extra: { type: "object" },
    rows: { type: "array", maxItems: 5000 },
  },
  required: ["pattern"],
  $defs: { node: { type: "object", properties: { children: { type: "array", items: { $ref: "#/$defs/node" } } } } },
};

// These results are part of frozen prefixes, so they may not change.
test("the portable part of a schema keeps what tells the model most", () => {
  const shared = {
    pattern: { type: "string", description: "Kept." },
    anything: {},
    count: { type: "integer", maximum: 9 },
    rows: { type: "array", items: {} },
  };
  const tree = (items) => ({ type: "object", properties: { children: { type: "array", items } } });
  const object = { description: "A JSON object." };
  expect(portableSchema(AWKWARD, "grammar").properties).toEqual({
    ...shared,
    tree: tree({ type: "object" }),
    kind: { anyOf: [{ enum: ["a"] }, { enum: [1, 2] }] },
    extra: { type: "object" },
  });
  expect(portableSchema(AWKWARD, "openapi")).toEqual({
    type: "object",
    required: ["pattern"],
    properties: { ...shared, tree: tree(object), kind: { anyOf: [{ enum: ["a"] }, {}] }, extra: object },
  });
});

test("whatever a schema holds, its portable part passes the referees", () => {
  const { schema } = fc.letrec((tie) => {
    const inner = fc.oneof({ maxDepth: 3 }, fc.boolean(), tie("schema"));
    const several = fc.array(inner, { maxLength: 2 });
    const keywords = {
      type: fc.constantFrom("object", "array", "string", ["string", "number"], ["null"]),
      properties: fc.dictionary(fc.constantFrom("a", "type", "pattern"), inner, { maxKeys: 2 }),
      items: fc.oneof(inner, several),
      anyOf: several,
      allOf: several,
      $ref: fc.constantFrom("#", "#/properties/a", "#/missing", "https://schemas.invalid/a"),
      pattern: fc.string(),
      const: fc.jsonValue({ maxDepth: 0 }),
    };
    return { schema: fc.record(keywords, { requiredKeys: [] }) };
  });
  const faults = (each) => [
    ...grammarFaults(portableSchema(each, "grammar")),
    ...grammarFaults(portableSchema(each, "openapi")),
    ...geminiFaults(portableSchema(each, "openapi")),
  ];
  fc.assert(
    fc.property(schema, (each) => void expect(faults(each)).toEqual([])),
    { seed: 1, numRuns: 100 },
  );
});

test.each(["anthropic", "deepseek", "openai"])(
  "a client's schema reaches %s in part, and is checked whole",
  async (provider) => {
    const { h, model } = await startProviders();
    const tools = [{ name: "lookup", description: "Looks up.", inputSchema: AWKWARD, run: () => "found" }];
    const session = await (await h.connect()).createSession({ cwd: h.project, settings: { ...YOLO, provider }, tools });
    model.script(call("lookup", { pattern: " " }), call("lookup", { pattern: "x" }), "Done.");
    expect((await session.send("a task")).status).toBe("completed");
    expect(model.lastRequest.results).toMatchObject([{ ok: false }, { ok: true, text: "found" }]);
  },
);

/** A session with one reply, whose prefix is as the first release stored it: with `pattern`, and with no mark. */
async function startOldSession() {
  const { h, model } = await startProviders();
  model.respond(() => "Fine.");
  await h.cli(["a task"]);
  await h.cli(["daemon", "stop"]);
  const database = new Sqlite(`${h.home}/hearth.db`);
  database.exec("UPDATE prefixes SET json = json_remove(json, '$.isPortable')");
  const sessionId = database.prepare("SELECT id FROM sessions").pluck().get();
  database.close();
  const sentPatterns = () => model.requests.slice(1).map(({ body }) => JSON.stringify(body.tools).includes('"\\\\S"'));
  return { h, model, sessionId, sentPatterns };
}

test("an old session's schemas go as they were to the model that took them, until it refuses them", async () => {
  const { h, model, sessionId, sentPatterns } = await startOldSession();
  expect((await h.cli(["-c", "go on"])).code).toBe(0);
  expect((await h.cli(["-c", "go on"])).code).toBe(0);
  expect(model.takeRefusals()).toEqual([expect.stringContaining("Pattern must start")]);
  expect(sentPatterns()).toEqual([true, false, false]);
  expect(ofType(await h.events(sessionId), "prefix.frozen")).toHaveLength(1);
});

test("an old session that moves to another server sends the portable part from the first request", async () => {
  const { h, sentPatterns } = await startOldSession();
  expect((await h.cli(["-c", "--provider", "gemini", "go on"])).code).toBe(0);
  expect((await h.cli(["-c", "go on"])).code).toBe(0);
  expect(sentPatterns()).toEqual([false, false]);
});
