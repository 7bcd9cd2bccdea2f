import { expect, test } from "vitest";
import { WEB_LIMITS } from "../../client/web/server/limits.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { openSocket, signedIn } from "../client/web/fake-page.ts";
import { startHearth, until } from "../support/index.ts";
import { startWeb } from "../support/web.ts";

test("a page loses no event by stalling and no answer by flooding, and a bad message ends only its own socket", async () => {
  const h = await startHearth();
  const web = await startWeb(h);
  const page = await signedIn(web);

  // More than the buffers of two sockets hold is said while the page reads nothing.
  const { sessionId } = (await page.call("session/create", { cwd: h.project })).result;
  await page.call("session/subscribe", { sessionId });
  h.model.script({ text: Array(400).fill("word ".repeat(10_000)), pauseMs: 10 });
  const hearth = await h.connect();
  page.socket.pause();
  page.send({ id: "prompt", method: "session/prompt", params: { sessionId, text: "Talk" } });
  await until(async () => (await hearth.call("session/get", { sessionId })).outcome, 50_000);
  page.socket.resume();
  const events = [];
  let deltas = 0;
  while (events.at(-1)?.type !== "turn.ended") {
    const { method, params, closed } = await page.next();
    expect(closed).toBeUndefined();
    if (method === "session/event") events.push(params);
    else deltas += params?.text?.length ?? 0;
  }
  expect(deltas, "streamed text that was kept for a page that did not read").toBeLessThan(15_000_000);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => events[0].seq + index));

  const flood = WEB_LIMITS.callsPerSecond + 50;
  for (let id = 0; id < flood; id++) page.send({ id, method: "work/get" });
  for (let answered = 0; answered < flood; ) if ((await page.next()).result) answered++;

  for (const [message, code] of [
    ["{", 1007],
    ["[]", 1008],
    ["x".repeat(LIMITS.frameBytes + 1), 1009],
  ] as const) {
    const other = await openSocket(web);
    await other.prove(page.credential);
    other.socket.send(message);
    expect(await other.closed).toBe(code);
  }
  expect(await page.call("work/get")).toHaveProperty("result");
});
