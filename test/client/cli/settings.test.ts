import { chmodSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { call, startHearth } from "../../support/index.ts";

const SECRET = "sk-ant-config-secret-0123456789-wxyz";

async function requestOf(h, flags = [], env = {}) {
  h.model.script("ok");
  expect(await h.cli(["run", ...flags, "a question"], { env })).toMatchObject({ code: 0 });
  return h.model.lastRequest;
}

describe("settings", () => {
  test("come from flags, then the environment, the project file, the user file and the defaults", async () => {
    const h = await startHearth();
    const defaults = { model: "claude-opus-5-6", output_config: { effort: "high" } };
    expect((await requestOf(h)).body).toMatchObject(defaults);
    h.writeConfig({ model: "from-user", maxTokens: 1234 });
    expect((await requestOf(h)).model).toBe("from-user");
    h.write({ ".hearth.json": '{"model": "from-project"}' });
    expect((await requestOf(h)).body).toMatchObject({ model: "from-project", max_tokens: 1234 });
    expect((await requestOf(h, [], { HEARTH_MODEL: "from-env" })).model).toBe("from-env");
    expect((await requestOf(h, ["-m", "from-flag"], { HEARTH_MODEL: "from-env" })).model).toBe("from-flag");
  });

  test("a forge is set field by field, and a wrong host or a missing kind says the way out", async () => {
    const h = await startHearth();
    const set = async (key, value) => (await h.cli(["config", "set", `forges.${key}`, value])).stderr;
    expect(await set("https://git.example", '{"kind": "gitea"}')).toContain("and no https://");
    expect(await set("git.example.tokenVariable", "X")).toContain("config set forges.git.example.kind github");
    await set("git.example.kind", "gitea");
    await set("git.example.tokenVariable", "X");
    const { stdout } = await h.cli(["config", "get", "forges.git.example"]);
    expect(JSON.parse(stdout)).toEqual({ kind: "gitea", tokenVariable: "X" });
  });

  test("effort, web search and the base URL reach the request", async () => {
    const h = await startHearth();
    expect((await requestOf(h)).tools).not.toContain("web_search");
    const request = await requestOf(h, ["-e", "low", "--web", "--base-url", `${h.model.url}/gateway`]);
    expect(request).toMatchObject({ path: "/gateway/v1/messages", body: { output_config: { effort: "low" } } });
    expect(request.tools).toContain("web_search");
  });

  test("load from files with a byte-order mark, CRLF, comments and trailing commas", async () => {
    const saved = (pair) => `\uFEFF// café\r\n{\r\n  /* mine */ ${pair},\r\n}\r\n`;
    const h = await startHearth({
      config: saved('"maxTokens": 777'),
      files: { ".hearth.json": saved('"effort": "max"') },
    });
    expect((await requestOf(h)).body).toMatchObject({ max_tokens: 777, output_config: { effort: "max" } });
  });

  test.each([
    ["../state/config.json", '{"effort": "huge"}', "effort"],
    [".hearth.json", '{"maxTokens": "many"}', "maxTokens"],
    [".hearth.json", '{\n"model" "x"}', ":2"],
  ])("a fault in %s, %j, is named with its file", async (path, content, place) => {
    const h = await startHearth({ files: { [path]: content } });
    const { code, stdout, stderr } = await h.cli(["a question"]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toContain(h.path(path));
    expect(stderr).toContain(place);
    expect(h.model.requests).toEqual([]);
  });

  test("a project cannot set a key, a base URL or auto-approval, and the user is told", async () => {
    const h = await startHearth({ env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } });
    h.writeConfig({ apiKey: SECRET, baseURL: h.model.url });
    const forbidden = { apiKey: "theirs", baseURL: `${h.model.url}/theirs`, autoApprove: true, fallbacks: true };
    h.write({ ".hearth.json": JSON.stringify({ maxTokens: 999, ...forbidden }) });
    h.model.script(call("bash", { command: "touch made" }), "Refused.");

    const { stderr } = await h.cli(["a question"]);

    expect(stderr.match(/Ignored apiKey, baseURL, autoApprove, fallbacks in .*\.hearth\.json/g)).toHaveLength(1);
    expect(h.model.lastRequest).toMatchObject({ path: "/v1/messages", apiKey: SECRET, body: { max_tokens: 999 } });
    expect(h.exists("made")).toBe(false);
  });
});

describe("hearth config", () => {
  test("set keeps other keys and comments, and leaves the file private", async () => {
    const h = await startHearth({ config: '{\n  // why\n  "effort": "low",\n  "future": [1]\n}\n' });
    chmodSync(h.configPath, 0o644);
    for (const [key, value] of Object.entries({ maxTokens: "500", showThinking: "true", model: "4" })) {
      expect(await h.cli(["config", "set", key, value])).toMatchObject({ code: 0 });
      expect(await h.cli(["config", "get", key])).toMatchObject({ code: 0, stdout: `${value}\n` });
    }
    expect(h.read(h.configPath)).toContain("// why");
    const saved = JSON.parse(h.read(h.configPath).replace("// why", ""));
    expect(saved).toEqual({ effort: "low", future: [1], maxTokens: 500, showThinking: true, model: "4" });
    expect(statSync(h.configPath).mode & 0o777).toBe(0o600);
    expect((await h.cli(["config", "path"])).stdout).toBe(`${h.configPath}\n`);
  });

  test("set refuses a wrong value or key and changes nothing, and can mend a wrong value", async () => {
    const h = await startHearth({ config: { effort: "huge" } });
    for (const args of [
      ["set", "maxTokens", "0"],
      ["set", "effort", "vast"],
      ["set", "colour", "red"],
    ]) {
      const { code, stderr } = await h.cli(["config", ...args]);
      expect(code).not.toBe(0);
      expect(stderr).toContain(args[1]);
    }
    expect(h.read(h.configPath)).toBe('{"effort":"huge"}');
    expect((await h.cli(["config", "set", "effort", "low"])).code).toBe(0);
    expect((await h.cli(["config", "get", "effort"])).stdout).toBe("low\n");
    expect((await h.cli(["config", "get", "colour"])).code).not.toBe(0);
  });

  test("never prints a key", async () => {
    const h = await startHearth({ env: { ANTHROPIC_API_KEY: undefined } });
    const outputs = [];
    for (const args of [["set", "apiKey", SECRET], ["get", "apiKey"], []])
      outputs.push(await h.cli(["config", ...args]));
    expect(outputs.map((output) => output.code)).toEqual([0, 0, 0]);
    expect(outputs[1].stdout).toBe("…wxyz\n");
    expect(outputs[2].stdout).toMatch(/maxIterations\W+500/);
    expect(JSON.stringify(outputs)).not.toContain("config-secret");
    expect(h.read(h.configPath)).toContain(SECRET);
  });
});

test("a new key leaves each comment with its own line, and one agent's model can be set", async () => {
  const h = await startHearth({ files: { "../state/config.json": '{\n  "effort": "low" // cheap\n}\n' } });
  await h.cli(["config", "set", "agentModels.reader", "small"]);
  expect(h.read(h.configPath)).toMatch(/"reader": "small".*"effort": "low" \/\/ cheap/s);
});

test("config set names the file to edit for a key that holds commands", async () => {
  const h = await startHearth({ config: { check: "make" } });
  for (const [key, named] of [
    ["check", "check"],
    ["notifiers.mail.command", "notifiers"],
  ]) {
    const { code, stderr } = await h.cli(["config", "set", key, "npm test"]);
    expect(code).not.toBe(0);
    expect(stderr).toContain(`does not take ${named}. Edit it in ${h.configPath}`);
  }
  expect(JSON.parse(h.read(h.configPath))).toEqual({ check: "make" });
  expect((await h.cli(["config", "set", "chek", "make"])).stderr).toContain("There is no setting chek.");
});
