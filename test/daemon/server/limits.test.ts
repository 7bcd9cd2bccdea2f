import { expect, test } from "vitest";
import { ERRORS } from "../../../protocol/errors.ts";
import { startHearth, until } from "../../support/index.ts";
import { RawClient, request } from "../../support/raw-client.ts";

const STATUS = request(1, "daemon/status");
const SERVED = [{ id: 1, result: {} }];

const refusal = (limit) => ({
  id: null,
  error: { code: ERRORS.LimitExceeded.code, message: expect.stringContaining(String(limit)) },
});

// `queueBytes` takes a flood, so subscribers.test.ts goes past that one.
test("each announced limit is served at its value and refused just past it", async () => {
  const h = await startHearth();
  const hearth = await h.connect();
  const { limits, pid } = hearth.info;
  expect(limits).toMatchObject({ frameBytes: 32 * 2 ** 20, queueBytes: 16 * 2 ** 20 });
  const { frameBytes, headerBytes, nesting, frameValues, connections } = limits;
  const say = (text) => RawClient.say(h.socket, text);
  /** The frame is never finished, so a refusal shows that the daemon did not wait for the rest. */
  const begin = async (text) => {
    const client = await RawClient.open(h.socket);
    client.socket.write(text);
    return client.closed;
  };

  expect(await say(`${STATUS.padEnd(frameBytes)}\n`)).toMatchObject(SERVED);
  expect(await begin(STATUS.padEnd(frameBytes + 1))).toMatchObject([refusal(frameBytes)]);
  expect(await say(`Content-Length: ${frameBytes}\r\n\r\n${STATUS.padEnd(frameBytes)}`)).toMatchObject(SERVED);
  expect(await begin(`Content-Length: ${frameBytes + 1}\r\n`)).toMatchObject([refusal(frameBytes)]);
  const tooLong = hearth.call("daemon/prove", { nonce: "x".repeat(frameBytes) });
  await expect(tooLong).rejects.toMatchObject({ kind: "LimitExceeded" });

  const header = (bytes) => `${`Content-Length: ${STATUS.length}\r\nX: `.padEnd(bytes - 4, "x")}\r\n\r\n`;
  expect(await say(header(headerBytes) + STATUS)).toMatchObject(SERVED);
  expect(await begin(header(headerBytes + 1))).toMatchObject([refusal(headerBytes)]);
  expect(await begin("C: x\r\n".repeat(headerBytes))).toMatchObject([refusal(headerBytes)]);

  const nested = (depth) => `${STATUS.slice(0, -1)},"params":{"x":${"[".repeat(depth - 2)}${"]".repeat(depth - 2)}}}\n`;
  expect(await say(nested(nesting))).toMatchObject(SERVED);
  expect(await say(nested(nesting + 1) + STATUS)).toMatchObject([refusal(nesting), ...SERVED]);
  expect(await say(nested(1_000_000))).toMatchObject([refusal(nesting)]);
  expect(await say(request(1, "daemon/status", { x: '\\"['.repeat(1000) }))).toMatchObject(SERVED);

  const holding = (count) => request(1, "daemon/status", { x: Array(count - 5).fill(0) });
  expect(await say(holding(frameValues))).toMatchObject(SERVED);
  expect(await say(`${holding(frameValues + 1)}\n${STATUS}`)).toMatchObject([refusal(frameValues), ...SERVED]);
  for (const json of [`[${"{},".repeat(5_000_000)}{}]`, `{${'"k":0,'.repeat(2_000_000)}"k":0}`]) {
    for (const frame of [json, `Content-Length: ${json.length}\r\n\r\n${json}`])
      expect(await say(frame)).toMatchObject([refusal(frameValues)]);
  }

  const untilOpen = (count) => until(async () => (await hearth.call("daemon/status", {})).connections === count);
  const crowd = [];
  for (let open = 1; open < connections; open++) {
    // The system's own queue of unaccepted connections can be as short as 128.
    if (open % 100 === 1) await untilOpen(open);
    crowd.push(await RawClient.open(h.socket));
  }
  expect(await crowd.at(-1).call("daemon/status")).toHaveProperty("result");
  expect(await begin(`${STATUS}\n`)).toMatchObject([refusal(connections)]);
  expect(await h.cli(["sessions"])).toMatchObject({ code: 1, stderr: expect.stringContaining(String(connections)) });
  for (const client of crowd) client.socket.destroy();
  await untilOpen(1);
  expect(await h.daemonPid()).toBe(pid);
});
