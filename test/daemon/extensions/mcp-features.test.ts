import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, nextApproval, ROOT, startHearth, startSession, until, untilIdle, YOLO } from "../../support/index.ts";
import { startSite } from "./mcp-remote.ts";

const EVERYTHING = join(ROOT, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const NEWEST = join(import.meta.dirname, "newest-server.mjs");
const use = async (h, server, tool?, input?) =>
  (await h.run([{ tool: "mcp", input: { server, tool, arguments: input } }]))[0];

test("a sign-in serves one URL, is renewed once for all, and shows nowhere", async () => {
  const { origin, provider, heard, streams } = await startSite();
  const site = { url: `${origin}/mcp`, headers: { "x-team": "blue" } };
  const h = await startHearth({
    config: { mcpServers: { site, twin: { url: site.url }, old: { url: `${origin}/sse` } } },
  });
  const login = async (name, visit = (url) => fetch(url)) => {
    const cli = h.spawnCli(["mcp", "login", name]);
    await visit(new URL(await until(() => /^http\S+(?=\n)/m.exec(cli.output.stderr)?.[0])));
    return cli.finished;
  };
  expect((await use(h, "site")).text).toContain("hearth mcp login site");
  const refused = await login("site", async ({ searchParams }) => {
    const back = searchParams.get("redirect_uri");
    expect((await fetch(`${back}?state=other&code=1`)).status).toBe(404);
    await fetch(`${back}?state=${searchParams.get("state")}&error=access_denied`);
  });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("refused: access_denied") });
  expect(await login("site")).toMatchObject({ code: 0 });
  expect((await use(h, "site", "book")).text).toMatch(/"decline".*nobody is attached/s);
  expect((await use(h, "twin")).text).toContain("book");

  provider.tokens.clear();
  const both = await Promise.all([use(h, "site", "book"), use(h, "twin", "book")]);
  expect(both).toMatchObject([{ ok: true }, { ok: true }]);
  expect(provider.issued).toHaveLength(4);

  const hearth = await h.connect();
  await hearth.call("mcp/add", {
    cwd: h.project,
    name: "sse",
    scope: "user",
    server: { type: "sse", url: `${origin}/sse` },
  });
  expect((await use(h, "sse")).text).toContain("hearth mcp login sse");
  await login("sse");
  expect((await use(h, "old", "get-sum", { a: 2, b: 40 })).text).toContain("42");
  for (const stream of streams.values()) await stream.close();
  await until(async () => (await use(h, "old", "echo", { message: "again" })).ok);

  const file = join(h.home, "mcp-tokens.json");
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await h.run([{ tool: "read_file", input: { path: file } }])).toMatchObject([{ ok: false }]);
  provider.tokens.clear();
  provider.refreshable.clear();
  expect((await use(h, "site", "book")).text).toMatch(/could not be renewed.*hearth mcp login site/);
  const holders = readdirSync(h.home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .filter(({ parentPath, name }) =>
      provider.issued.some((token) => readFileSync(join(parentPath, name)).includes(token)),
    );
  expect(holders.map(({ name }) => name)).toEqual(["mcp-tokens.json"]);
  expect(await hearth.call("mcp/logout", { cwd: h.project, name: "site" })).toEqual({ wasSignedIn: true });
  expect(readFileSync(file, "utf8")).not.toContain(provider.issued[2]);
  const own = heard.filter(({ path }) => path !== "/authorize");
  expect(own.filter(({ headers }) => !headers["user-agent"]?.startsWith("hearth/"))).toEqual([]);
  expect(own.filter(({ path, headers }) => headers["x-team"] && path !== "/mcp")).toEqual([]);
});

test("added servers offer prompts and resources, start only for those, and ask through the inbox", async () => {
  const mcpServers = { newest: { command: "node", args: [NEWEST] }, idle: { command: "touch", args: ["started"] } };
  const { h, model, hearth, session, sessionId } = await startSession({ config: { mcpServers }, settings: YOLO });
  const cwd = h.project;
  await h.cli(["mcp", "add", "-s", "project", "-e", "A=b=c", "all", "--", "node", EVERYTHING]);
  expect(JSON.parse(h.read(".mcp.json")).mcpServers).toEqual({
    all: { type: "stdio", command: "node", args: [EVERYTHING], env: { A: "b=c" } },
  });
  const expand = (text) => hearth.call("commands/expand", { cwd, text });
  await expect(expand("/all:simple-prompt")).rejects.toThrow("hearth trust");
  await h.cli(["trust", "--yes"]);

  const complete = async (typed) =>
    (await hearth.call("mcp/complete", { cwd, typed })).offers.map(({ value }) => value);
  expect(await complete("@id")).toEqual(["@idle:"]);
  expect(await complete("/all:ar")).toEqual(["/all:args-prompt"]);
  expect(await complete("@all:archit")).toEqual(["@all:demo://resource/static/document/architecture.md"]);
  expect((await expand('/mcp__all__args-prompt state="New York" Glens Falls')).text).toContain("Glens Falls, New York");
  await expect(expand("/all:args-prompt")).rejects.toThrow("Usage: /all:args-prompt city [state]");
  await expect(hearth.call("mcp/attach", { cwd, text: "@all:demo://none" })).rejects.toThrow("nothing was sent");
  model.script("Mild.");
  await h.cli(["run", "/all:args-prompt Zürich @all:demo://resource/dynamic/text/7, @someone:else"]);
  expect(model.lastRequest.lastText).toMatch(/weather in Zürich.*<attachment name="all:demo:.*Resource 7/s);

  const converse = async (input, answers) => {
    const asked = [];
    model.script(call("mcp", input), "Done.");
    await hearth.call("session/prompt", { sessionId, text: "go", unattended: "wait" });
    for (const feedback of answers) {
      const { approvalId, question } = await nextApproval(hearth);
      asked.push(question.text);
      await hearth.call("approval/answer", { approvalId, decision: feedback ? "allow" : "deny", feedback });
    }
    await untilIdle(hearth, sessionId);
    return { asked, result: model.lastRequest.lastResults[0].text };
  };
  const form = await converse({ server: "newest", tool: "book" }, ["12", "2", "végétarien", "3, bag", "-", "Send"]);
  expect(form.asked[1]).toMatch(/newest asks: Your trip.*does not fit/s);
  expect(JSON.parse(form.result)).toEqual({ seats: 2, meal: "v", extras: ["lounge", "bag"], window: true });
  const old = { server: "all", tool: "trigger-elicitation-request" };
  expect((await converse(old, ["Ada", undefined])).result).toContain('"decline"');
  const page = { server: "all", tool: "trigger-url-elicitation", arguments: { url: "http://127.0.0.1/pay?x=1" } };
  expect(await converse(page, ["1"])).toMatchObject({
    asked: [expect.stringContaining("\nhttp://127.0.0.1/pay?x=1")],
    result: expect.stringContaining('"accept"'),
  });
  const first = { ...page, arguments: { ...page.arguments, errorPath: true } };
  expect((await converse(first, ["Done"])).result).toContain("Make the call again");
  model.script(call("mcp", old), "Done.");
  await session.send("go");
  expect(model.lastRequest.lastResults[0].text).toMatch(/"decline".*nobody is attached/s);

  expect(h.exists("started")).toBe(false);
  const { stdout } = await h.cli(["mcp", "list"]);
  expect(stdout).toMatch(/newest: 1 tool.*idle: not connected.*all: \d+ tools, 4 prompts/s);
  await h.cli(["mcp", "remove", "all"]);
  expect(JSON.parse(h.read(".mcp.json"))).toEqual({ mcpServers: {} });
});
