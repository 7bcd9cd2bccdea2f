import { expect, test } from "vitest";
import { resolveEndpoint } from "../../../daemon/providers/endpoint.ts";
import { addressOf } from "../../../daemon/providers/local/address.ts";
import { DEFAULT_SETTINGS } from "../../../protocol/settings/settings.ts";
import { call, hasTmux, ofType, startHearth } from "../../support/index.ts";
import { asLlamaCpp, asLmStudio, asOllama } from "../../support/local-servers.ts";

const GIF = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");

/** No key, and the scripted model at the address of each server, so that only its routes say which one it is. */
async function startKeyless(routes, options = {}) {
  const h = await startHearth({ ...options, env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } });
  Object.assign(h.env, { OLLAMA_HOST: h.model.url, LLAMACPP_HOST: h.model.url, LMSTUDIO_HOST: h.model.url });
  h.model.routes = routes;
  h.model.respond(() => "Done.");
  return h;
}

const OTHERS = [
  { name: "big:120b-cloud", isCloud: true },
  { name: "chatty:latest", can: [] },
];

test.each([
  ["Ollama", asOllama(...OTHERS, { name: "coder:7b" }), "/api/chat"],
  ["llama.cpp", asLlamaCpp({ name: "coder:7b" }), "/v1/chat/completions"],
  ["LM Studio", asLmStudio({ name: "idle" }, { name: "coder:7b", isLoaded: true }), "/v1/chat/completions"],
])("with no key, a model with tools is found on %s, named, and kept by the session", async (label, routes, path) => {
  const h = await startKeyless(routes);
  h.model.script(call("write_file", { path: "a.txt", content: "a" }));
  const first = await h.cli(["-y", "write it"]);
  expect(first).toMatchObject({ code: 0, stderr: expect.stringContaining(`using coder:7b on ${label} at`) });
  expect(h.read("a.txt")).toBe("a");

  const second = await h.cli(["-c", "and again"], { env: { ANTHROPIC_API_KEY: "turned-up" } });
  expect(second).toMatchObject({ code: 0, stderr: expect.not.stringContaining("coder:7b on") });
  expect(h.model.requests).toMatchObject(Array(3).fill({ path, model: "coder:7b", apiKey: undefined }));
  expect(JSON.parse((await h.cli(["usage", "--json"])).stdout).total.cost.usd).toBe(0);
});

test("another program at a usual port is sent nothing, and a cloud model is never picked", async () => {
  const h = await startKeyless(undefined);
  expect(await h.cli(["a task"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/login.*None is running/s) });

  h.model.routes = asOllama(...OTHERS);
  const advice = /big:120b-cloud \(cloud\), chatty:latest \(no tools\).*ollama pull/;
  expect(await h.cli(["a task"])).toMatchObject({ code: 1, stderr: expect.stringMatching(advice) });
  expect(await h.cli(["--provider", "ollama", "a task"])).toMatchObject({ stderr: expect.stringMatching(advice) });
  expect((await h.cli(["-m", "big:120b-cloud", "a task"])).stderr).toContain("no local big:120b-cloud");
  expect((await h.cli(["--provider", "ollama", "-m", "absent", "a task"])).stderr).toMatch(/no model absent.*chatty/);
  expect(h.model.requests).toEqual([]);

  expect((await h.cli(["--provider", "ollama", "-m", "big:120b-cloud", "a task"])).code).toBe(0);
});

test("a server that wants a key is not called absent, and each way out names its provider", async () => {
  const h = await startKeyless(asLlamaCpp({ name: "m" }));
  h.model.rejectedKeys.add("");
  const advice = expect.stringMatching(/401: invalid API key.*`hearth login llamacpp`/s);
  expect(await h.cli(["a task"])).toMatchObject({ code: 1, stderr: advice });
  expect(await h.cli(["--provider", "llamacpp", "a task"])).toMatchObject({ code: 1, stderr: advice });
  expect((await h.cli(["doctor"])).stdout).toMatch(/local .*`hearth login llamacpp`/);

  h.writeConfig({ providers: { lab: { baseURL: `${h.model.url}/v1`, model: "m" } } });
  expect((await h.cli(["a task"])).stderr).toContain("`hearth login lab`");
  h.writeConfig({ providers: { llamacpp: { apiKey: "the-right-key" } } });
  expect((await h.cli(["a task"])).code).toBe(0);
});

test("the search for servers sends none a key that is another's, and outlasts one bad address", async () => {
  const h = await startKeyless(asLlamaCpp({ name: "m" }));
  h.model.rejectedKeys.add("for-another");
  const env = { HEARTH_API_KEY: "for-another", ANTHROPIC_BASE_URL: "http://127.0.0.1:1", OLLAMA_HOST: "ftp://box" };
  expect((await h.cli(["doctor"], { env })).stdout).toMatch(/local +llama.cpp at \S+ has m; OLLAMA_HOST must be/);
});

test("doctor says how to start a chosen server that is not running", async () => {
  const h = await startHearth({ config: { provider: "ollama" } });
  expect((await h.cli(["doctor"])).stdout).toMatch(/provider .*`ollama serve`/);
});

test("a hosted provider that is pointed at Ollama gets an installed model, unless the user named one", async () => {
  const h = await startKeyless(asOllama(...OTHERS, { name: "coder:7b" }));
  const openai = { server: "ollama", baseURL: `${h.model.url}/v1` };
  h.writeConfig({ providers: { openai } });
  expect(await h.cli(["a task"])).toMatchObject({ code: 0, stderr: expect.stringContaining("Using coder:7b") });
  h.writeConfig({ providers: { openai: { ...openai, model: "absent" } } });
  expect(await h.cli(["a task"])).toMatchObject({ code: 1, stderr: expect.stringContaining("no model absent") });
});

test("a hosted provider needs no key at a local server's usual address, and needs one elsewhere", async () => {
  const at = (baseURL) => resolveEndpoint({ ...DEFAULT_SETTINGS, provider: "groq", baseURL }, {});
  expect((await at("http://localhost:8080")).credential).toEqual({ apiKey: "" });
  await expect(at("http://localhost:8081")).rejects.toMatchObject({ kind: "NoCredentials" });
});

test("whoever has a key asks no local server anything", async () => {
  const h = await startKeyless(asOllama({ name: "coder" }));
  const run = await h.cli(["a task"], { env: { ANTHROPIC_API_KEY: "key", ANTHROPIC_BASE_URL: h.model.url } });
  expect(run.code).toBe(0);
  expect(h.model.lookups).toEqual([]);
});

test("a local server is reached past the proxy, and a config's model is left to the usual provider", async () => {
  const config = { model: "claude-sonnet-5-6", apiKey: "key" };
  const h = await startKeyless(asOllama({ name: "a", isLoaded: true }, { name: "gpt-oss:20b" }), { config });
  const run = await h.cli(["--provider", "ollama", "a task"], { env: { HTTP_PROXY: "http://127.0.0.1:1" } });
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining("Using gpt-oss:20b on Ollama") });
});

test.each([
  [131_072, {}, {}, 32_768],
  [20_000, {}, {}, 20_000],
  [131_072, { contextWindow: 65_536 }, {}, 65_536],
  [131_072, {}, { OLLAMA_CONTEXT_LENGTH: "50000" }, 50_000],
  [40_000, { contextWindow: 65_536 }, {}, 40_000],
])("a model built for %i tokens, with %j and %j, is asked for %i", async (window, config, env, asked) => {
  const extraBody = { options: { top_k: 7 } };
  const h = await startKeyless(asOllama({ name: "m", window }), {
    config: { ...config, providers: { ollama: { extraBody } } },
  });
  const { stderr } = await h.cli(["a task"], { env });
  expect(h.model.lastRequest.body).toMatchObject({ shift: false, options: { num_ctx: asked, top_k: 7 } });
  expect(stderr.includes("has room for only")).toBe(config.contextWindow > window);
});

test("a provider's own window holds for it alone", async () => {
  const config = { contextWindow: 20_000, providers: { ollama: { contextWindow: 65_536 } } };
  const h = await startKeyless(asOllama({ name: "m" }), { config });
  await h.cli(["a task"]);
  expect(h.model.lastRequest.body.options.num_ctx).toBe(65_536);
  expect((await h.cli(["config", "get", "contextWindow"])).stdout).toBe("20000\n");
});

test("thinking and images go to an Ollama model only if it reports them", async () => {
  const models = [{ name: "plain" }, { name: "rich", can: ["tools", "vision", "thinking"] }];
  const h = await startKeyless(asOllama(...models), { files: { "dot.gif": GIF } });
  expect((await h.cli(["-m", "plain", "--image", "dot.gif", "what is it"])).stderr).toContain("plain takes no images");
  expect(h.model.lastRequest.body).not.toHaveProperty("think");
  expect(h.model.lastRequest.body.messages[1]).not.toHaveProperty("images");

  h.model.script({ thinking: "Look first.", ...call("list_dir") });
  await h.cli(["-m", "rich", "--image", "dot.gif", "what is it"]);
  expect(h.model.lastRequest.body).toMatchObject({
    think: true,
    messages: [{}, { images: [GIF.toString("base64")] }, { thinking: "Look first." }, { tool_name: "list_dir" }],
  });
});

test("on Ollama a broken stream is asked for again, the model is told of an unreadable call, and a lack of memory ends the turn", async () => {
  const h = await startKeyless(asOllama({ name: "m" }));
  h.model.script(
    { text: ["Half", " of it"], resetAfter: 1 },
    { streamError: { message: "error parsing tool call: raw='{'" } },
    "Whole.",
    { error: { status: 500, message: "model requires more system memory (9 GiB) than is available (4 GiB)" } },
  );
  expect(await h.cli(["a task"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Whole.") });
  expect(h.model.lastRequest.results).toMatchObject([{ text: expect.stringContaining("not a valid JSON object") }]);
  expect(await h.cli(["a task"])).toMatchObject({ code: 1, stderr: expect.stringContaining("ollama.contextWindow") });
  expect(h.model.requests).toHaveLength(4);
});

test("a small window gets a short prompt, few tools and short results, until it is raised", async () => {
  const files = { "long.txt": "a line of the file\n".repeat(1500) };
  const h = await startKeyless(asLlamaCpp({ name: "m", window: 8192 }), { files });
  h.model.script(call("read_file", { path: "long.txt" }));
  expect((await h.cli(["read it"])).stderr).toMatch(/only 8192 tokens.*read_file.*-c 32768/);
  const [first, second] = h.model.requests;
  expect(first.tools).toEqual(["read_file", "list_dir", "grep", "edit_file", "write_file", "bash", "recall"]);
  expect(JSON.stringify(first.body).length).toBeLessThan(4500);
  expect(second.lastResults[0].text.length).toBeLessThanOrEqual(8192);
  expect((await h.cli(["-c", "go on"])).stderr).not.toContain("short prompt");

  h.model.routes = asLlamaCpp({ name: "other" });
  expect((await h.cli(["-c", "go on"])).stderr).toContain("Using other on llama.cpp");
  expect(h.model.lastRequest.tools).toContain("spawn_agents");
  const [{ sessionId }] = JSON.parse((await h.cli(["sessions", "--json"])).stdout);
  expect(ofType(await h.events(sessionId), "prefix.frozen")).toHaveLength(2);
});

test("a window that cannot hold the short prompt is refused with its size and the way to raise it", async () => {
  const h = await startKeyless(asLlamaCpp({ name: "m", window: 2048 }));
  const refusal = expect.stringMatching(/is 2048 tokens.*-c 32768/);
  expect(await h.cli(["a task"])).toMatchObject({ code: 3, stderr: refusal });
  expect(await h.cli(["doctor"])).toMatchObject({ code: 1, stdout: refusal });
  expect(h.model.requests).toEqual([]);
});

test("where the user's setting makes the window small, the advice is to raise that", async () => {
  const h = await startKeyless(asLlamaCpp({ name: "m" }), { config: { contextWindow: 8192 } });
  expect((await h.cli(["a task"])).stderr).toMatch(/only 8192 tokens.*Raise contextWindow/);
});

test("doctor and models show what was found", async () => {
  const h = await startKeyless(asOllama(...OTHERS, { name: "coder:7b" }));
  h.model.models = ["chatty:latest", "coder:7b"];
  const found = `Ollama at ${h.model.url} has big:120b-cloud (cloud), chatty:latest (no tools), coder:7b`;
  const doctor = await h.cli(["doctor"]);
  expect(doctor).toMatchObject({ code: 0, stdout: expect.stringContaining(found) });
  expect(doctor.stdout).toContain("ollama serves coder:7b, with a window of 32768 tokens");
  const models = await h.cli(["models"]);
  expect(models).toMatchObject({ code: 0, stdout: "chatty:latest\ncoder:7b\n" });
  expect(models.stderr).toContain(`In use: coder:7b\n${found}`);
});

test.skipIf(!hasTmux)("the first screen names the model that was found, and asks for no key", async () => {
  const h = await startKeyless(asOllama({ name: "coder:7b" }));
  const terminal = h.terminal([]);
  await terminal.waitFor("using coder:7b on Ollama");
  await terminal.waitFor(/model +coder:7b/);
});

test("a provider of one's own that serves one model needs no --model, and one that serves more lists them", async () => {
  const h = await startKeyless(undefined);
  h.writeConfig({ providers: { lab: { baseURL: `${h.model.url}/v1` } } });
  h.model.models = ["first", "second"];
  expect((await h.cli(["a task"])).stderr).toContain("Name one with --model: first, second.");
  h.model.models = ["first"];
  expect(await h.cli(["a task"])).toMatchObject({ code: 0, stderr: expect.stringContaining("Using first") });
});

test.each([
  ["", "http://127.0.0.1:11434/v1"],
  ["0.0.0.0", "http://127.0.0.1:11434/v1"],
  [":9000", "http://127.0.0.1:9000/v1"],
  ["[::1]", "http://[::1]:11434/v1"],
  ["box:9000/", "http://box:9000/v1"],
  ["https://box.invalid/ollama", "https://box.invalid/ollama/v1"],
])("OLLAMA_HOST=%s means %s", (value, address) => {
  expect(addressOf("ollama", { OLLAMA_HOST: value })).toBe(address);
});
