import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { statePaths } from "../../../protocol/wire/address.ts";
import { encodeFrame } from "../../../protocol/wire/framing.ts";
import { startSession } from "../../support/index.ts";
import { RawClient, request } from "../../support/raw-client.ts";

const RUNS = {
  seed: Number(process.env.HEARTH_TEST_SEED ?? 1),
  numRuns: process.env.HEARTH_TEST_LONG === "1" ? 3000 : 100,
};
const FRAMINGS = ["lines", "headers"];
const [PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS] = [-32700, -32600, -32601, -32602];

const framed = (framing, ...frames) => Buffer.concat(frames.map((json) => encodeFrame(json, framing)));
const outcomes = (messages) => messages.map(({ id, error }) => [id, error?.code ?? "ok"]);
const cuts = fc.array(fc.nat(), { maxLength: 6 });

function split(bytes, points) {
  const ends = [...points.map((point) => point % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

test("no bytes end the daemon or go unhandled, and valid frames are answered however they are split", async () => {
  const { h, hearth } = await startSession();
  const nearMiss = fc.record(
    {
      jsonrpc: fc.constant("2.0"),
      id: fc.oneof(fc.nat(3), fc.jsonValue({ maxDepth: 1 })),
      method: fc.constantFrom("initialize", "session/get", "session/subscribe", "$/cancelRequest", "__proto__", ""),
      params: fc.oneof(fc.jsonValue(), fc.record({ sessionId: fc.jsonValue(), after: fc.jsonValue() })),
      result: fc.jsonValue(),
      error: fc.jsonValue(),
    },
    { requiredKeys: ["jsonrpc"] },
  );
  const noise = (framing) =>
    fc.oneof(
      fc.uint8Array({ maxLength: 300, size: "max" }),
      fc
        .constantFrom("Content-Length:", "Content-Length: 5", "-1", "\r\n", "\r\n\r\n", "\n", "{", '"')
        .map(Buffer.from),
      fc.oneof(nearMiss, fc.jsonValue()).map((value) => encodeFrame(JSON.stringify(value), framing)),
    );
  const text = fc.string({ unit: "binary" });

  for (const framing of FRAMINGS) {
    const opening = Buffer.from(framing === "lines" ? "\n" : "Content-Type: x\r\n");
    const anyBytes = fc.asyncProperty(fc.array(noise(framing)), cuts, async (parts, points) => {
      for (const reply of await RawClient.say(h.socket, ...split(Buffer.concat([opening, ...parts]), points))) {
        expect(reply).toMatchObject({ jsonrpc: "2.0" });
        expect(reply.error?.code, reply.error?.message).not.toBe(-32603);
      }
    });
    await fc.assert(anyBytes, RUNS);

    // An id comes back as it was sent, so it shows a character that a cut has damaged.
    const anySplit = fc.asyncProperty(fc.array(text, { minLength: 1 }), cuts, async (ids, points) => {
      const bytes = framed(framing, ...ids.map((id) => request(id, "daemon/status")));
      expect(outcomes(await RawClient.say(h.socket, ...split(bytes, points)))).toEqual(ids.map((id) => [id, "ok"]));
    });
    await fc.assert(anySplit, RUNS);
  }
  expect(await h.daemonPid()).toBe(hearth.info.pid);
  expect(readFileSync(statePaths(h.home).log, "utf8")).not.toMatch(/"level":[56]0/);
}, 600_000);

test("mistakes get the standard errors, and a half-closed client gets every reply", async () => {
  const { h, session, sessionId } = await startSession();
  const say = async (...chunks) => outcomes(await RawClient.say(h.socket, ...chunks));
  const status = request(9, "daemon/status");

  for (const framing of FRAMINGS) {
    for (const [json, id, code] of [
      ["{oops", null, PARSE_ERROR],
      ["42", null, INVALID_REQUEST],
      [`[${status}]`, null, INVALID_REQUEST],
      ['{"id":1,"method":"daemon/status"}', 1, INVALID_REQUEST],
      [request(1, "daemon/status", "text"), 1, INVALID_REQUEST],
      [request(1, "no/such"), 1, NO_METHOD],
      [request(1, "constructor"), 1, NO_METHOD],
      [request(1, "session/get", { sessionId: 7 }), 1, INVALID_PARAMS],
      [request(1, "session/get", [sessionId]), 1, INVALID_PARAMS],
    ]) {
      expect(await say(framed(framing, json, status)), json).toEqual([
        [id, code],
        [9, "ok"],
      ]);
    }
    const slow = { cwd: h.project, calls: [{ tool: "bash", input: { command: "sleep 0.1; echo late" } }] };
    const [reply] = await RawClient.say(h.socket, framed(framing, request(1, "tools/run", slow)));
    expect(reply.result.results[0].text).toContain("late");

    const titles = Array.from({ length: 100 }, (_, index) => `${framing} ${index}`);
    const renames = titles.map((title) => request(undefined, "session/update", { sessionId, title }));
    expect(await say(framed(framing, ...renames)), "notifications get no reply").toEqual([]);
    expect((await session.info()).title).toBe(titles.at(-1));
  }

  expect(await say(`\ufeff${status}\r\n\r\n${status}`), "BOM, CRLF, no last line feed").toEqual([
    [9, "ok"],
    [9, "ok"],
  ]);
  expect(await say(Buffer.of(0x22, 0xff, 0x22)), "not UTF-8").toEqual([[null, PARSE_ERROR]]);
  expect(await say(`Content-Length: 999\r\n\r\n${status}`), "a body cut short").toEqual([[null, PARSE_ERROR]]);
  expect(await say(`${framed("headers", status)}\n`), "a line feed after the body").toEqual([[9, "ok"]]);
  expect(await say(`${framed("headers", status)}Content-Length: x\r\n`), "a request before a bad header").toEqual([
    [9, "ok"],
    [null, PARSE_ERROR],
  ]);
});
