// Installs the other agents outside the project, and says how to run each against the scripted model.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Rig } from "./rig.ts";

const FOLDER = process.env.HEARTH_BENCH_PEERS ?? join(homedir(), ".cache", "hearth-bench-peers");
const PACKAGES = ["@openai/codex@0.177.3", "@earendil-works/pi-coding-agent@1.10.0", "opencode-ai@1.19.5"];
/** pi needs a newer Node than Hearth does. */
const NODE = join(FOLDER, "node", "bin");
const bin = (name: string) => join(FOLDER, "node_modules", ".bin", name);
/** The program itself, which opencode's install script would link. */
const OPENCODE = join(FOLDER, "node_modules", `opencode-${process.platform}-${process.arch}`, "bin", "opencode");

export function arePeersInstalled(): boolean {
  return [bin("codex"), bin("pi"), OPENCODE].every(existsSync);
}

export function installPeers(): void {
  mkdirSync(FOLDER, { recursive: true });
  const run = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd: FOLDER, stdio: ["ignore", 2, 2] });
  if (Number.parseInt(process.versions.node, 10) < 24 && !existsSync(NODE)) {
    run(
      "micromamba",
      "create",
      "--yes",
      "--quiet",
      "--prefix",
      join(FOLDER, "node"),
      "--channel",
      "conda-forge",
      "nodejs=24",
    );
  }
  run(
    "npm",
    "install",
    "--prefix",
    FOLDER,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    ...PACKAGES,
  );
}

export function pi(rig: Rig, url = rig.model.url) {
  const env = rig.env("pi", { PI_OFFLINE: "1", PI_TELEMETRY: "0", PI_SKIP_VERSION_CHECK: "1" });
  mkdirSync(join(env.HOME, ".pi", "agent"), { recursive: true });
  writeFileSync(
    join(env.HOME, ".pi", "agent", "models.json"),
    JSON.stringify({ providers: { anthropic: { baseUrl: url } } }),
  );
  return {
    env: { ...env, PATH: `${NODE}:${env.PATH}` },
    command: [bin("pi"), "--model", "anthropic/claude-sonnet-4-6", "-p"],
  };
}

export function codex(rig: Rig, home = "codex", url = rig.model.url) {
  const env = rig.env(home, { MOCK_API_KEY: "dummy" });
  const config = [
    'model = "gpt-5.5"',
    'model_provider = "mock"',
    "check_for_update_on_startup = false",
    ...["analytics.enabled", "feedback.enabled", "features.plugins", "features.apps"].map((key) => `${key} = false`),
    ...["otel.exporter", "otel.metrics_exporter"].map((key) => `${key} = "none"`),
    `model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }`,
  ];
  mkdirSync(join(env.HOME, ".codex"), { recursive: true });
  writeFileSync(join(env.HOME, ".codex", "config.toml"), config.join("\n"));
  return { env, command: [bin("codex"), "exec"] };
}

/** Without the downloads that it would try in vain, and without its request for a title. */
export function opencode(rig: Rig, url: string) {
  const off = ["MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
  const env = rig.env("opencode", {
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { anthropic: { options: { baseURL: `${url}/v1` } } } }),
    npm_config_offline: "true",
  });
  // opencode fetches its kit for plugins once. Offline it would try at every start, unless the kit seems to be there.
  const folder = join(env.HOME, ".config", "opencode");
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } };
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  writeFileSync(join(folder, "package-lock.json"), JSON.stringify(lock));
  return { env, command: [OPENCODE, "run", "--title", "Bench", "--model", "anthropic/claude-sonnet-4-6"] };
}

/** `codex app-server`, which speaks JSON-RPC in lines on stdio. */
export async function codexServer(rig: Rig, home: string) {
  const child = spawn(bin("codex"), ["app-server"], {
    cwd: rig.project,
    env: codex(rig, home).env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const waiting = new Map();
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = JSON.parse(line);
    waiting.get(message.method === "turn/completed" ? message.params.threadId : message.id)?.(message);
  });
  const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
  const call = async (method: string, params: object) => {
    const id = waiting.size;
    child.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    const { result, error } = await next(id);
    if (error) throw new Error(`codex app-server: ${error.message}`);
    return result;
  };
  await call("initialize", { clientInfo: { name: "bench", version: "0" } });
  child.stdin.write('{"method":"initialized"}\n');
  return {
    pid: child.pid,
    /** One turn in a new thread. */
    async turn(text: string) {
      const threadId = (await call("thread/start", { cwd: rig.project })).thread.id;
      const completed = next(threadId);
      await call("turn/start", { threadId, input: [{ type: "text", text }] });
      const { turn } = (await completed).params;
      if (turn.status !== "completed") throw new Error(`codex app-server: ${JSON.stringify(turn.error)}`);
    },
    async close() {
      child.kill();
      await once(child, "close");
    },
  };
}
