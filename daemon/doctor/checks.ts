import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { Finding } from "../../protocol/content/checkup.ts";
import type { Env } from "../../protocol/environment.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import { describeServer } from "../../protocol/methods/local-servers.ts";
import { addressOf, statePaths } from "../../protocol/wire/address.ts";
import { serverStates } from "../../tools/language/overview.ts";
import type { Project } from "../../tools/project.ts";
import { confine } from "../../tools/sandbox/confine.ts";
import { parse } from "../../tools/syntax/parser.ts";
import type { Config } from "../config/config.ts";
import { loadProject } from "../config/load-project.ts";
import { TurnStopped } from "../log/ending.ts";
import { chooseModel } from "../providers/choose-model.ts";
import { ModelError } from "../providers/common/provider.ts";
import { listModels, resolveEndpoint } from "../providers/endpoint.ts";
import { surveyServers } from "../providers/find-servers.ts";
import { requireRoom, SMALL_WINDOW } from "../turn/small-window.ts";
import { sandboxFor } from "../workspaces/sandbox.ts";
import { surveyExtensions } from "./extensions.ts";
import { surveyGuard } from "./guard.ts";

interface Setup {
  config: Config;
  env: Env;
  cwd: string;
}

interface Check {
  /** Earlier checks that must not have failed. */
  needs?: string[];
  /** Says what it found, or throws. */
  run(setup: Setup): Promise<string | { warning: string }>;
  /** Follows an error that does not give its own way out, as a `HearthError` does. */
  mend: string;
}

const REINSTALL = "Install Hearth again, with optional dependencies and install scripts allowed.";

const CHECKS: Record<string, Check> = {
  config: { run: checkConfig, mend: "Mend the file that `hearth config path` names." },
  local: { needs: ["config"], run: checkLocalServers, mend: "Check that variable or setting." },
  key: { needs: ["config"], run: checkKey, mend: "Run `hearth login`." },
  provider: {
    needs: ["key"],
    run: checkProvider,
    mend: "Check the network, HTTPS_PROXY, and baseURL in `hearth config`.",
  },
  database: { run: checkDatabase, mend: REINSTALL },
  trust: { needs: ["database"], run: checkTrust, mend: "Run `hearth trust`." },
  extensions: { needs: ["config", "database"], run: checkExtensions, mend: "Mend the file that it names." },
  guard: { needs: ["config"], run: checkGuard, mend: "Mend the file that it names." },
  languages: { needs: ["config", "database"], run: checkLanguages, mend: "See `hearth batch registry`." },
  ripgrep: { run: checkRipgrep, mend: REINSTALL },
  parser: { run: checkParser, mend: REINSTALL },
  sandbox: { needs: ["config"], run: checkSandbox, mend: "Until then, commands are refused." },
};

export async function runChecks(setup: Setup): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [check, { needs, run, mend }] of Object.entries(CHECKS)) {
    const lacking = findings.find(({ check, status }) => needs?.includes(check) && /failed|skipped/.test(status));
    if (lacking) {
      findings.push({ check, status: "skipped", detail: `not checked without ${lacking.check}` });
      continue;
    }
    try {
      const found = await run(setup);
      const isFine = typeof found === "string";
      findings.push({ check, status: isFine ? "ok" : "warning", detail: isFine ? found : found.warning });
    } catch (error) {
      const hasWayOut = error instanceof HearthError || error instanceof TurnStopped;
      const wayOut = (error instanceof ModelError && error.wayOut) || mend;
      const detail = hasWayOut ? error.message : `${messageOf(error).replace(/\.?\s*$/, ".")} ${wayOut}`;
      findings.push({ check, status: "failed", detail });
    }
  }
  return findings;
}

async function checkConfig({ config, env, cwd }: Setup): ReturnType<Check["run"]> {
  const { settings, warnings } = config.resolve({ env, cwd });
  if (warnings.length > 0) return { warning: warnings.join(" ") };
  const choice = await chooseModel(config, { env, cwd }).catch(() => ({ settings }));
  return `${choice.settings.model} on ${choice.settings.provider}`;
}

async function checkLocalServers({ config, env, cwd }: Setup): Promise<string> {
  const { servers, obstacles } = await surveyServers(config, { env, cwd });
  return [...servers.map(describeServer), ...obstacles].join("; ") || "no Ollama, llama.cpp or LM Studio is running";
}

async function checkKey({ config, env, cwd }: Setup): Promise<string> {
  const { settings, sources } = config.resolve({ env, cwd });
  const { credential, profile } = await resolveEndpoint(settings, env).catch(
    async () => (await chooseModel(config, { env, cwd })).endpoint,
  );
  if ("token" in credential) return "from an Anthropic profile";
  if (profile.cloud && !credential.apiKey) return "from the cloud's own credentials";
  return credential.apiKey ? `from ${sources.apiKey}` : "none is set, and none is sent";
}

async function checkProvider({ config, env, cwd }: Setup): ReturnType<Check["run"]> {
  const { settings, endpoint, toWiden } = await chooseModel(config, { env, cwd });
  const { provider, model, contextWindow } = settings;
  if (endpoint.profile.server && toWiden) {
    requireRoom(model, contextWindow, toWiden);
    const found = `${provider} serves ${model}${contextWindow ? `, with a window of ${contextWindow} tokens` : ""}`;
    if (!contextWindow || contextWindow > SMALL_WINDOW) return found;
    return { warning: `${found}, so it gets a short prompt and few tools. ${toWiden}` };
  }
  try {
    // A list may have only the full name of an alias, such as NAME-20251001 or NAME:latest.
    if ((await listModels(settings, env)).some((name) => name.includes(model)))
      return `${provider} answers, and lists ${model}`;
    return { warning: `${provider} answers, but does not list ${model}. See \`hearth models\`.` };
  } catch (error) {
    if (error instanceof ModelError && error.kind === "fatal")
      return { warning: `${messageOf(error)}. Some gateways list no models; otherwise check the base URL.` };
    throw error;
  }
}

async function checkDatabase({ config }: Setup): Promise<string> {
  const { database } = statePaths(config.home);
  const { checkDatabaseFile } = await import("../store/sqlite/database.ts");
  if (!existsSync(database)) return "there is none yet";
  checkDatabaseFile(database);
  return `${database} is sound`;
}

async function peekAtProject({ config, cwd, env }: Setup): Promise<Project> {
  const { peekAtTrust } = await import("../store/rights/trust.ts");
  return loadProject(cwd, config.path, peekAtTrust(statePaths(config.home).database), env);
}

async function checkExtensions(setup: Setup): ReturnType<Check["run"]> {
  const { config, env, cwd } = setup;
  const { settings } = config.resolve({ env, cwd });
  return surveyExtensions(await peekAtProject(setup), config.path, { cwd, env, settings, home: config.home });
}

async function checkGuard({ config, env, cwd }: Setup): ReturnType<Check["run"]> {
  return surveyGuard(config.resolve({ env, cwd }).settings.guard, cwd, env);
}

async function checkLanguages(setup: Setup): Promise<string> {
  const project = await peekAtProject(setup);
  const states = serverStates(project, setup);
  const names = (state: string): string =>
    states
      .filter((each) => each.state === state)
      .map(({ name }) => name)
      .join(", ") || "none";
  return `servers found: ${names("installed")}; missing: ${names("missing")}${project.isTrusted ? "" : "; they need `hearth trust`"}`;
}

async function checkTrust(setup: Setup): ReturnType<Check["run"]> {
  const { root, isTrusted, whyHeldBack, whyUnguarded } = await peekAtProject(setup);
  if (whyUnguarded) return { warning: whyUnguarded };
  if (whyHeldBack) return { warning: whyHeldBack };
  return isTrusted ? `${root} is trusted` : "nothing here waits for trust";
}

/** It is tried in a folder of its own, since placeholders in the project may be in use by the daemon. */
async function checkSandbox({ config, env, cwd }: Setup): Promise<string> {
  const { settings } = config.resolve({ env, cwd });
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hearth-doctor-")));
  try {
    const sandbox = { ...sandboxFor(root, settings, env, addressOf(env)), projectFolders: [root] };
    const trial = await confine({ program: "/bin/sh", args: ["-c", ":"], cwd: root, env }, sandbox);
    await promisify(execFile)(trial.program, trial.args, { env: trial.env }).finally(trial.release);
    return settings.sandbox ? `on, ${settings.sandboxNetwork ? "with" : "without"} network` : "off; it would work here";
  } catch (error) {
    if (settings.sandbox) throw error;
    return "off, and it would not work here; switch it on to see why";
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

async function checkRipgrep(): Promise<string> {
  const { rgPath } = await import("@vscode/ripgrep");
  const { stdout } = await promisify(execFile)(rgPath, ["--version"]);
  return stdout.split("\n", 1).join().trim();
}

async function checkParser(): Promise<string> {
  const parts = await parse("commandParts", "ls | wc");
  if (parts?.length !== 2) throw new Error("tree-sitter misread a command.");
  return "tree-sitter reads commands";
}
