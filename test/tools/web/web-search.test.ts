import { expect, test } from "vitest";
import { call, ofType, startHearth, startSession, YOLO } from "../../support/index.ts";
import { serve, startSite } from "../../support/site.ts";

const KEY = "BSA-a-dummy-search-key-1234";
const QUERY = "c++ & wal #1 é";
const PAGE = { title: "WAL", url: "https://docs.example/wal" };
const json = (body, status = 200) => serve("application/json", JSON.stringify(body), status);
const search = call("web_search", { query: QUERY });
const paramsOf = ({ url }) => Object.fromEntries(new URL(url, "http://site").searchParams);
const chat = (h) => ({ OPENAI_BASE_URL: `${h.model.url}/v1` });
const RUN = ["run", "--provider", "openai", "-m", "local", "--web", "look it up"];

test("SearXNG's results reach the model, and each of its failures names a cause", async () => {
  const site = await startSite({
    "/good/search": json({ results: [{ ...PAGE, content: "A log." }] }),
    "/closed/search": json({}, 403),
    "/html/search": serve("text/html", "<html>"),
    "/blocked/search": json({ results: [], unresponsive_engines: [["bing", "CAPTCHA"]] }),
  });
  const h = await startHearth();
  for (const [path, ok, text] of [
    ["good/", true, `1. WAL\n${PAGE.url}\nA log.`],
    ["closed/search", false, "Add json to search.formats"],
    ["html", false, "not SearXNG's JSON"],
    ["blocked", false, "bing: CAPTCHA"],
  ]) {
    h.writeConfig({ searxngURL: `${site.url}/${path}` });
    h.model.script(search, "Done.");
    expect((await h.cli(RUN, { env: chat(h) })).stderr).toContain(`${ok ? "✓" : "✗"} search ${QUERY}`);
    expect(h.model.lastRequest.lastResults[0].text).toContain(text);
  }
  expect(paramsOf(site.requests[0])).toEqual({ q: QUERY, format: "json" });
});

test("Brave's key goes to Brave and nowhere else", async () => {
  const answers = [
    json({ type: "search", web: { results: [{ ...PAGE, description: "A log." }] } }),
    json({ KEY }, 422),
  ];
  const site = await startSite({ "/": (...args) => answers.shift()(...args) });
  const h = await startHearth({ config: { braveURL: site.url, braveKey: KEY } });
  const hearth = await h.connect({ env: { ...chat(h), MY_SEARCH_KEY: KEY } });
  const settings = { provider: "openai", model: "local", webSearch: true, ...YOLO };
  const session = await hearth.createSession({ cwd: h.project, settings });
  h.model.script(search, search, call("bash", { command: "env" }), "Done.");
  await session.send("look it up");

  const events = await h.events(session.id);
  expect(ofType(events, "tool.finished")).toMatchObject([
    { outcome: "1 result", text: expect.stringContaining("A log.") },
    { ok: false, text: expect.stringContaining("422. Check braveKey") },
    { text: expect.stringContaining("PATH=") },
  ]);
  expect(site.requests[0].headers["x-subscription-token"]).toBe(KEY);
  expect(JSON.stringify(events)).not.toContain(KEY);
  expect((await h.cli(["config", "get", "braveKey"])).stdout).toBe("…1234\n");
  await expect(session.update({ settings: { braveKey: KEY } })).rejects.toThrow("braveKey");
});

test("a session that searched with Anthropic goes on elsewhere, and is told how to set an engine", async () => {
  const site = await startSite({});
  const files = { ".hearth.json": JSON.stringify({ searxngURL: site.url }) };
  const { h, model, session } = await startSession({ files, settings: { webSearch: true } });
  const use = { type: "server_tool_use", id: "a", name: "web_search", input: { query: "wal" } };
  const result = { type: "web_search_tool_result", tool_use_id: "a", content: [] };
  model.script({ native: [use, result], text: "One." }, "Two.", "Three.");
  await session.send("search");

  const again = () => h.cli([...RUN, "-s", session.id], { env: chat(h) });
  const stderr = expect.stringContaining("hearth config set searxngURL");
  expect(await again()).toMatchObject({ code: 0, stdout: "Two.\n", stderr });
  expect(JSON.stringify(model.lastRequest.body)).not.toContain("web_search");
  h.writeConfig({ searxngURL: site.url });
  await again();
  expect(model.lastRequest.tools).toContain("web_search");
  expect(ofType(await h.events(session.id), "prefix.frozen")).toHaveLength(3);
});
