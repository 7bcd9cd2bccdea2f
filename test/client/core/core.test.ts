import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { createContext, runInContext } from "node:vm";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { call, deferred, ROOT, startSession, until } from "../../support/index.ts";

const bundle = await build({
  absWorkingDir: ROOT,
  entryPoints: ["client/core/index.ts"],
  bundle: true,
  platform: "browser",
  globalName: "core",
  write: false,
  metafile: true,
});
const code = bundle.outputFiles[0].text;
const plain = (view) => JSON.parse(JSON.stringify(view, (_key, value) => (value?.has ? [...value] : value)));

/** The core in a context that has only the language, a timer and `AbortController`, connected to a real daemon. */
async function startCore() {
  const started = await startSession();
  const core = runInContext(`${code}; core`, createContext({ setTimeout, AbortController }));
  const client = await core.connectThrough(
    async () => {
      const socket = connect(started.h.socket);
      await once(socket, "connect");
      return {
        listen({ onMessage, onClose }) {
          createInterface(socket)
            .on("line", (line) => onMessage(JSON.parse(line)))
            .on("error", () => socket.destroy());
          socket.on("close", () => onClose());
        },
        send: (message) => socket.write(`${JSON.stringify(message)}\n`),
        close: () => socket.destroy(),
      };
    },
    { name: "page", env: started.h.env },
  );
  onTestFinished(() => client.close());
  return { ...started, core, client, open: (options?) => core.PagedSession.open(client, started.sessionId, options) };
}

test("the core bundles for a browser with no library and no global of Node's", () => {
  expect(Object.keys(bundle.metafile.inputs).filter((path) => !/^(client\/core|protocol)\//.test(path))).toEqual([]);
  expect(code).not.toMatch(/\b(process\.|Buffer\b|setImmediate|require\()/);
});

test("live, replayed and paged histories give the same view", async () => {
  const { h, model, session, sessionId, core, client, open } = await startCore();
  const changes = [];
  const live = await open({ onChange: (change) => changes.push(change) });
  const steps = [{ step: "Write", status: "completed" }];
  model.script(
    call("update_plan", { plan: steps }),
    call("bash", { command: "echo hi > a.txt; cat a.txt" }),
    { thinking: ["H", "m"], text: ["Do", "ne."] },
    "Again.",
  );
  const result = await new core.Session(client, sessionId).send("one", { onApproval: () => "allow" });
  expect(result).toMatchObject({ status: "completed", text: "Done." });
  await session.send("two");
  await client.call("session/undo", { sessionId, what: "conversation" });
  const events = await h.events(sessionId);
  await until(() => live.view.seq === events.length);

  const view = plain(live.view);
  expect(view).toMatchObject({ plan: steps, lastReply: "Again.", outcome: { status: "completed" }, calls: [] });
  expect(view.cost).toEqual((await session.info()).cost);
  expect(view.history.turns).toMatchObject([{ prompt: { text: "one" }, usage: result.usage }, { isUndone: true }]);
  expect(view.history.entries.filter(({ type }) => type === "call" || type === "question")).toMatchObject([
    { tool: "update_plan", result: { ok: true } },
    { tool: "bash", result: { text: expect.stringContaining("hi") } },
    { answer: { decision: "allow", by: "page" } },
  ]);
  const printed = changes.map((change) => (change.kind === "text" ? change.text : (change.rest?.text ?? "")));
  expect(printed.join("")).toBe("Done.Again.");

  const replayed = core.createView({ keepsHistory: true });
  for (const event of events) core.applyEvent(replayed, event);
  expect(plain(replayed)).toEqual(view);

  for (const pageSize of [1, 7]) {
    const paged = await open({ pageSize });
    expect(paged.view.seq).toBe(events.length);
    let pages = 1;
    for (; paged.hasEarlier; pages++) await Promise.all([paged.loadEarlier(), paged.loadEarlier()]);
    expect(pages).toBe(Math.ceil(events.length / pageSize));
    expect(plain(paged.view)).toEqual(view);
  }
});

test("a view that opens in the middle of a turn keeps the partial reply as earlier pages arrive", async () => {
  const { model, session, open } = await startCore();
  const resume = deferred();
  model.script(call("list_dir"), { text: ["Half ", "done."], hangAfter: 1, resume: resume.promise });
  let streamed = "";
  const sent = session.send("go", { onDelta: ({ kind, text }) => (streamed += kind === "text" ? text : "") });
  await until(() => streamed);
  const paged = await open({ pageSize: 2 });
  expect(paged.view.turn.turnId).toBe((await session.info()).turnId);
  while (paged.hasEarlier) await paged.loadEarlier();
  expect(paged.view.partial.text).toBe("Half ");
  resume.resolve();
  await sent;
  await until(() => paged.view.outcome);
  expect(paged.view).toMatchObject({ lastReply: "Half done.", partial: { text: "" }, turn: undefined });
});

test("the core catches up after the daemon dies, with nothing doubled", async () => {
  const { h, model, session, sessionId, open } = await startCore();
  const seen = [];
  const paged = await open({ onChange: ({ seq }) => seq && seen.push(seq) });
  model.script("Before.", "After.");
  await session.send("one");
  await h.killDaemon();
  await session.send("two");
  const events = await h.events(sessionId);
  await until(() => paged.view.seq === events.length);
  expect(seen).toEqual(events.slice(1).map(({ seq }) => seq));
  expect(paged.view.lastReply).toBe("After.");
});

test("a page of large events holds fewer than its limit", async () => {
  const { hearth, model, session, sessionId } = await startSession();
  model.script({ thinking: "x".repeat(300_000), text: "Done." });
  await session.send("go");
  const { events } = await hearth.call("session/events", { sessionId });
  expect([events[0].type, events.at(-1).type]).toEqual(["assistant.message", "turn.ended"]);
  expect((await hearth.call("session/events", { sessionId, before: 1 })).events).toEqual([]);
});
