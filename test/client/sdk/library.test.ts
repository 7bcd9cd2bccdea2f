import { expect, test } from "vitest";
import { call, deferred, startSession } from "../../support/index.ts";

const inputSchema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const weather = (run) => ({ name: "weather", description: "The weather in a city.", inputSchema, run });

test("a session can replace or extend the prompt, and switch off or re-describe tools", async () => {
  const { h, hearth, model, session } = await startSession({
    systemPrompt: "You are a poet.",
    appendSystemPrompt: "Rhyme.",
    disableTools: ["bash"],
    describeTools: { grep: "Seek." },
    settings: { autoApprove: true },
  });
  model.script(call("bash", { command: "touch ran" }), "Alas.", "Prose.");
  await session.send("go");
  expect(model.lastRequest.system).toMatch(/^You are a poet.\n\nRhyme./);
  expect(model.lastRequest.tools).not.toContain("bash");
  expect(model.lastRequest.body.tools.find(({ name }) => name === "grep").description).toBe("Seek.");
  expect(h.exists("ran")).toBe(false);

  await session.customize({ appendSystemPrompt: "No rhymes." });
  await session.send("again");
  expect(model.lastRequest.system).toMatch(/^You are Hearth.*No rhymes\./s);
  await expect(hearth.createSession({ cwd: h.project, disableTools: ["bsh"] })).rejects.toThrow("There is no tool bsh");
});

test("the daemon calls a program's own tool with checked input, also after a restart", async () => {
  const run = ({ city }) => (city === "Atlantis" ? Promise.reject(new Error("sunk")) : `Sunny in ${city}`);
  const { h, model, session } = await startSession({ tools: [weather(run)] });
  await h.killDaemon();
  model.script({ calls: ["Oslo", 7, "Atlantis"].map((city) => ({ tool: "weather", input: { city } })) }, "Done.");
  await session.send("go");
  expect(model.lastRequest.body.tools.find(({ name }) => name === "weather").input_schema).toEqual(inputSchema);
  expect(model.lastRequest.results).toMatchObject([
    { ok: true, text: "Sunny in Oslo" },
    { ok: false, text: expect.stringContaining("city") },
    { ok: false, text: "sunk" },
  ]);
});

test.each(["cancel", "disconnect"])("a %s during a program's tool ends the call", async (how) => {
  const [entered, aborted] = [deferred(), deferred()];
  const run = (_input, { signal }) => {
    signal.addEventListener("abort", aborted.resolve);
    entered.resolve();
    return new Promise(() => {});
  };
  const { h, hearth, model, sessionId } = await startSession({ tools: [weather(run)] });
  const session = await (await h.connect()).openSession(sessionId);
  model.script(call("weather", { city: "Oslo" }), "Went on.");
  const turn = session.send("go");
  await entered.promise;
  if (how === "cancel") await Promise.all([session.cancel(), aborted.promise]);
  else hearth.close();
  expect((await turn).status).toBe(how === "cancel" ? "cancelled" : "completed");
  expect((await h.events(sessionId)).find(({ type }) => type === "tool.finished").text).toContain("is unknown");
});

test("a program's tool can ask to go through the gate", async () => {
  const { model, session } = await startSession({ tools: [{ ...weather(() => "Sunny"), level: "exec" }] });
  model.script(call("weather", { city: "Oslo" }), call("weather", { city: "Rome" }), "Done.");
  const asked = [];
  await session.send("go", { onApproval: ({ summary }) => asked.push(summary) && "always" });
  expect(asked).toEqual(['weather {"city":"Oslo"}']);
  expect(model.lastRequest.results).toMatchObject([{ ok: true }, { ok: true }]);
});

test("a tool that returns an object, or nothing, has succeeded", async () => {
  const results = [{ celsius: 3 }, undefined];
  const { model, session } = await startSession({ tools: [weather(() => results.shift())] });
  model.script(call("weather", { city: "Oslo" }), call("weather", { city: "Bergen" }), "Cold.");
  await session.send("Weather?");
  expect(model.lastRequest.results).toMatchObject([
    { ok: true, text: '{"celsius":3}' },
    { ok: true, text: "Done." },
  ]);
});
