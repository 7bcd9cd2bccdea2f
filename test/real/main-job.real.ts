// The tiny model calls write_file if PLANTAIN reached it, says "Finished." once it sees a result, and else says so.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ofType, startHearth, until } from "../support/index.ts";
import { startLlamaCpp, startOllama } from "./servers.ts";

const NO_KEY = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined };
const FINISHED = { code: 0, stdout: "Finished.\n" };
/** One token a byte for the tiny model, and so four times what Hearth estimates. */
const filler = (tokens) => "x".repeat(tokens);

const servers = {};
beforeAll(async () => {
  servers.ollama = await startOllama();
  servers.llamacpp = await startLlamaCpp();
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

async function lastEvents(h) {
  const [{ sessionId }] = JSON.parse((await h.cli(["sessions", "--json"])).stdout);
  return h.events(sessionId);
}

describe.each([
  ["ollama", undefined],
  ["llamacpp", "chat"],
  ["llamacpp", "responses"],
  ["llamacpp", "anthropic"],
])("%s, wire %s", (provider, wire) => {
  const start = (config = {}, url = servers[provider].url) =>
    startHearth({
      env: { ...NO_KEY, [`${provider.toUpperCase()}_HOST`]: url },
      config: { ...(wire && { providers: { [provider]: { wire } } }), ...config },
    });

  test("with no key it writes its file, and goes on after the daemon is killed", async () => {
    const h = await start();
    expect(await h.cli(["-y", "PLANTAIN"])).toMatchObject({ ...FINISHED, stderr: expect.stringMatching(/using tiny/) });
    expect(h.read("greeting.txt")).toBe("hello");
    await h.killDaemon();
    expect(await h.cli(["-c", "and now"])).toMatchObject(FINISHED);
    expect(ofType(await lastEvents(h), "notice").filter(({ level }) => level === "warning")).toEqual([]);
  });

  test("the start of a long prompt reaches the model", async () => {
    const h = await start();
    expect(await h.cli(["-y", `PLANTAIN ${filler(6000)}`])).toMatchObject(FINISHED);
    expect(ofType(await lastEvents(h), "assistant.message")[0].usage).toSatisfy((u) => u.input + u.cacheRead > 6000);
  });

  test("it goes on after a cancel at a question, and after one in the middle of a request", async () => {
    const h = await start();
    const hearth = await h.connect({ approver: true });
    const session = await hearth.createSession({ cwd: h.project });
    const prompt = (text) => hearth.call("session/prompt", { sessionId: session.id, text, unattended: "wait" });
    const logged = (type, count) =>
      until(async () => ofType(await h.events(session.id), type).length === count, 60_000);
    await prompt("PLANTAIN");
    await logged("approval.requested", 1);
    await session.cancel();
    await prompt(filler(6000));
    await logged("user.message", 2);
    await session.cancel();

    expect(await session.send("go on")).toMatchObject({ status: "completed", text: "Finished." });
    expect(ofType(await h.events(session.id), "turn.ended")[0].status).toBe("cancelled");
    expect(h.exists("greeting.txt")).toBe(false);
  });

  test("in a window of 8k, an overflow that only the server can see is compacted", async () => {
    const small = wire && (await startLlamaCpp({ window: 8192 }));
    if (small) onTestFinished(small.stop);
    const h = await start(small ? {} : { contextWindow: 8192 }, small?.url);
    expect(await h.cli(["-y", "PLANTAIN"])).toMatchObject({
      ...FINISHED,
      stderr: expect.stringMatching(/short prompt/),
    });
    expect(await h.cli(["-c", filler(2700)])).toMatchObject(FINISHED);
    expect(await h.cli(["-c", "-y", `${filler(4100)} again`])).toMatchObject({
      code: 0,
      stderr: expect.not.stringContaining("Retry"),
    });
    expect(ofType(await lastEvents(h), "history.compacted")[0]).toMatchObject({ cause: "overflow" });

    const tooLong = await h.cli([filler(9000)]);
    expect(tooLong).toMatchObject({ code: 3, stderr: expect.stringMatching(/8192 tokens.*For a larger window/s) });
  });
});

test("one session moves between both servers and all four wires", async () => {
  const onLlamaCpp = (wire) => ({ server: "llamacpp", baseURL: servers.llamacpp.url, wire });
  const providers = { two: onLlamaCpp("chat"), three: onLlamaCpp("responses"), four: onLlamaCpp("anthropic") };
  const h = await startHearth({ env: { ...NO_KEY, OLLAMA_HOST: servers.ollama.url }, config: { providers } });
  const route = ["ollama", "two", "three", "four", "ollama"];
  for (const [index, provider] of route.entries()) {
    expect(await h.cli([index === 0 ? "-y" : "-c", "--provider", provider, "PLANTAIN"])).toMatchObject(FINISHED);
  }
  expect(ofType(await lastEvents(h), "request.served").map(({ provider }) => provider)).toEqual(["ollama", ...route]);
});

test("llama.cpp works as a stand-in for Anthropic or OpenAI, and as a provider of one's own", async () => {
  const { url } = servers.llamacpp;
  const h = await startHearth({ env: NO_KEY, config: { providers: { own: { baseURL: `${url}/v1` } } } });
  const envs = [{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "dummy" }, { OPENAI_BASE_URL: `${url}/v1` }, {}];
  for (const env of envs) expect(await h.cli(["-y", "PLANTAIN"], { env })).toMatchObject(FINISHED);
});

test("through Ollama's OpenAI route, the user is told that prompts are cut", async () => {
  const h = await startHearth({ env: { ...NO_KEY, OPENAI_BASE_URL: `${servers.ollama.url}/v1` } });
  expect((await h.cli(["-y", "-m", "tiny", "PLANTAIN"])).stderr).toContain("--provider ollama");
});

test("a llama.cpp router loads the model that is named, and a window of 2k is refused", async () => {
  const [router, cramped] = [await startLlamaCpp({ isRouter: true }), await startLlamaCpp({ window: 2048 })];
  onTestFinished(() => Promise.all([router.stop(), cramped.stop()]));
  const h = await startHearth({ env: NO_KEY });
  const run = (url, ...flags) => h.cli(["-y", ...flags, "PLANTAIN"], { env: { LLAMACPP_HOST: url } });
  expect(await run(router.url, "-m", "tiny")).toMatchObject(FINISHED);
  expect(await run(router.url)).toMatchObject(FINISHED);
  expect(await run(cramped.url)).toMatchObject({ code: 3, stderr: expect.stringMatching(/is 2048 tokens.*-c 32768/) });
});
