import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { API_KEY, call, hasTmux, startHearth } from "../../support/index.ts";

const TYPED = "sk-ant-typed-secret-0123456789";
const NO_KEY = { env: { ANTHROPIC_API_KEY: undefined } };

describe("the key", () => {
  test("is --api-key, then HEARTH_API_KEY, ANTHROPIC_API_KEY, the config, and what the SDK finds", async () => {
    const h = await startHearth(NO_KEY);
    h.model.respond(() => "ok");
    const env = {};
    const keyUsed = async (...flags) => {
      expect(await h.cli([...flags, "a question"], { env })).toMatchObject({ code: 0 });
      return h.model.lastRequest.apiKey;
    };
    env.ANTHROPIC_AUTH_TOKEN = "token";
    expect(await keyUsed()).toBe("token");
    h.writeConfig({ apiKey: "config" });
    expect(await keyUsed()).toBe("config");
    env.ANTHROPIC_API_KEY = "anthropic";
    expect(await keyUsed()).toBe("anthropic");
    env.HEARTH_API_KEY = "hearth";
    expect(await keyUsed()).toBe("hearth");
    expect(await keyUsed("--api-key", "flag")).toBe("flag");
  });

  test("with none, a script gets exit 1 and what to do, even if the daemon's starter had one", async () => {
    const h = await startHearth();
    await h.cli(["daemon", "start"]);
    const { code, stdout, stderr } = await h.cli(["a question"], NO_KEY);
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toContain("hearth login");
    expect(stderr).toContain("ANTHROPIC_API_KEY");
    expect(h.model.requests).toEqual([]);
  });

  test("a rejected one fails at once and points to login", async () => {
    const h = await startHearth();
    h.model.rejectedKeys.add(API_KEY);
    expect(await h.cli(["a question"])).toMatchObject({ code: 1, stderr: expect.stringContaining("hearth login") });
    expect(h.model.requests.map(({ headers }) => "x-api-key" in headers)).toEqual([false, true]);
  });

  test("is in no log, database or output, even after `env` and a failed request", async () => {
    const h = await startHearth();
    h.model.script(call("bash", { command: "env" }), { error: { status: 403, message: "this key may not do that" } });
    const output = await h.cli(["--yolo", "--verbose", "--api-key", TYPED, "a question"]);
    expect(output).toMatchObject({ code: 1, stderr: expect.stringContaining("may not do that") });
    await h.killDaemon("SIGTERM");

    const paths = readdirSync(h.home, { recursive: true }).filter((path) => statSync(join(h.home, path)).isFile());
    expect(paths).toEqual(expect.arrayContaining(["hearth.db", "logs/daemon.log"]));
    const leaks = (text) => text.includes(TYPED) || text.includes(API_KEY);
    expect(paths.filter((path) => leaks(readFileSync(join(h.home, path))))).toEqual([]);
    expect(leaks(JSON.stringify(output))).toBe(false);
  });
});

describe("hearth login", () => {
  test("takes a key from a pipe, and saves it privately beside the other settings", async () => {
    const h = await startHearth({ ...NO_KEY, config: { effort: "low" } });
    expect(await h.cli(["login"], { stdin: `${TYPED}\r\n` })).toMatchObject({ code: 0 });
    expect(JSON.parse(h.read(h.configPath))).toEqual({ effort: "low", apiKey: TYPED });
    expect(statSync(h.configPath).mode & 0o777).toBe(0o600);
  });

  test("keeps the old key when the new one is rejected or blank", async () => {
    const h = await startHearth({ ...NO_KEY, config: { apiKey: "old" } });
    h.model.rejectedKeys.add(TYPED);
    expect(await h.cli(["login"], { stdin: TYPED })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/not saved.*401/),
    });
    expect((await h.cli(["login"], { stdin: "\n" })).code).not.toBe(0);
    expect(JSON.parse(h.read(h.configPath))).toEqual({ apiKey: "old" });
  });

  describe.skipIf(!hasTmux)("on a terminal", () => {
    const KEY_PROMPT = "API key:";

    test("hides what is typed", async () => {
      const h = await startHearth(NO_KEY);
      const terminal = h.terminal(["login"]);
      await terminal.waitFor(KEY_PROMPT);
      terminal.type(`${TYPED}X`);
      terminal.press("BSpace", "Enter");
      expect(await terminal.exitCode()).toBe(0);
      expect(terminal.screen()).not.toContain("typed-secret");
      expect(JSON.parse(h.read(h.configPath))).toEqual({ apiKey: TYPED });
    });

    test("Ctrl-C saves nothing", async () => {
      const h = await startHearth(NO_KEY);
      const terminal = h.terminal(["login"]);
      await terminal.waitFor(KEY_PROMPT);
      terminal.type(TYPED);
      terminal.press("C-c");
      expect(await terminal.exitCode()).toBe(130);
      expect(h.exists(h.configPath)).toBe(false);
    });

    test("a run with no key walks through it, then answers", async () => {
      const h = await startHearth(NO_KEY);
      h.model.script("Welcome.");
      const terminal = h.terminal(["a question"]);
      await terminal.waitFor(KEY_PROMPT);
      terminal.type(`${TYPED}\r`);
      expect(await terminal.exitCode()).toBe(0);
      expect(terminal.screen()).toContain("Welcome.");
      expect(h.model.lastRequest.apiKey).toBe(TYPED);
    });
  });
});
