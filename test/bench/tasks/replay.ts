// Plays one task through the daemon of one build, in a fresh copy of the task's project.
import { execFileSync, spawnSync } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Hearth } from "../../../client/sdk/index.ts";
import type { ToolCall } from "../../../protocol/content/content.ts";
import { PromptCache } from "../../support/anthropic-cache.ts";
import { ScriptedModel } from "../../support/model.ts";
import type { ModelRequest, Responder } from "../../support/script.ts";
import { type Rig, ROOT } from "../rig.ts";
import { fetchProject, PATH, PROJECTS } from "./projects.ts";

/** A seeded fault: on that line, `from` becomes `to`. */
interface Fault {
  path: string;
  line: number;
  from: string;
  to: string;
}

interface Round {
  /** The words of each failure that the model took from the results just before this round. */
  needs?: string[];
  calls: ToolCall[];
}

export interface Task {
  project: string;
  faults: Fault[];
  prompt: string;
  rounds: Round[];
  answer: string;
}

export function readTask(name: string): Task {
  return JSON.parse(readFileSync(join(ROOT, "test", "bench", "tasks", `${name}.json`), "utf8"));
}

/** Makes `cwd` a git repository whose only commit has the faults. */
export function layOut({ project, faults }: Task, cwd: string): void {
  const fetched = fetchProject(project);
  cpSync(join(fetched, "project"), cwd, { recursive: true });
  if (existsSync(join(fetched, "node_modules"))) symlinkSync(join(fetched, "node_modules"), join(cwd, "node_modules"));
  for (const { path, line, from, to } of faults) {
    const lines = readFileSync(join(cwd, path), "utf8").split("\n");
    if (!lines[line - 1].includes(from)) throw new Error(`${project}: ${path}:${line} does not hold "${from}".`);
    writeFileSync(join(cwd, path), lines.with(line - 1, lines[line - 1].replace(from, to)).join("\n"));
  }
  const git = (...args: string[]) => execFileSync("git", args, { cwd, env: { PATH } });
  git("init", "--quiet", "--initial-branch=main");
  appendFileSync(join(cwd, ".git/info/exclude"), "node_modules\n.nyc_output\ncoverage\n__pycache__\nbuild\n");
  git("-c", "core.safecrlf=false", "add", ".");
  git("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "--quiet", "--message=Import");
}

/** Runs the prompt as one turn, with default settings and every approval given. The suite must be green afterwards. */
async function play(rig: Rig, build: string, task: Task, responder: Responder) {
  const cwd = mkdtempSync(join(rig.scratch, "task-"));
  layOut(task, cwd);
  const model = await ScriptedModel.start({ bare: true });
  // The clock stands still, so that a slow machine expires nothing.
  model.cache = new PromptCache(() => 0);
  model.respond(responder);
  const home = `${cwd.slice(rig.scratch.length + 1)}-home`;
  const commandEnv = { PATH, LANG: "C.UTF-8", npm_config_update_notifier: "false" };
  const env = rig.env(home, { ...commandEnv, ANTHROPIC_BASE_URL: model.url });
  const { connect } = await import(pathToFileURL(join(build, "dist", "sdk.js")).href);
  const hearth: Hearth = await connect({ name: "bench", env, reconnect: false });
  try {
    const session = await hearth.createSession({ cwd });
    const { status, reason, usage } = await session.send(task.prompt, { onApproval: () => "allow" });
    if (status !== "completed") throw new Error(`${task.project} on ${build}: ${status}. ${reason}`);
    const suite = spawnSync("bash", ["-c", PROJECTS[task.project].test], { cwd, env, encoding: "utf8" });
    if (suite.status !== 0)
      throw new Error(`${task.project} on ${build} ends with a red suite:\n${suite.stdout}${suite.stderr}`);
    return usage;
  } finally {
    hearth.close();
    await rig.stopDaemon(home);
    await model.close();
  }
}

/** A slow machine must not cut a test run short, which would change its output. */
function withLongTimeout(call: ToolCall): ToolCall {
  return call.tool === "bash" ? { ...call, input: { ...(call.input as object), timeout_ms: 600_000 } } : call;
}

/** `hidden` lists the needed failures that were missing from the results that the model had just been sent. */
export async function replay(rig: Rig, build: string, task: Task) {
  const hidden: string[] = [];
  const requests: ModelRequest[] = [];
  const usage = await play(rig, build, task, (request) => {
    const round = task.rounds[requests.push(request) - 1];
    if (!round) return task.answer;
    for (const need of round.needs ?? [])
      if (!request.lastResults.some(({ text }) => text.includes(need)))
        hidden.push(`round ${requests.length}: ${need}`);
    return { calls: round.calls.map(withLongTimeout) };
  });
  return { usage, requests, hidden };
}
