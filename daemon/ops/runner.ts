import type { ToolCall, ToolInfo, ToolResult } from "../../protocol/content/content.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { TypedOp } from "../../protocol/methods/methods.ts";
import { oneLine } from "../../protocol/text.ts";
import type { Action } from "../../tools/action.ts";
import { WORKSPACE_TOOLS } from "../../tools/builtin/tools.ts";
import { init } from "../../tools/checks/init.ts";
import { fieldsOf, inputFromColons, jsonUsage } from "../../tools/colon-form.ts";
import { aliasesOf } from "../../tools/forge/aliases.ts";
import { FORGE_ACTS, FORGE_REPORTS } from "../../tools/forge/ops.ts";
import { GIT_OPS } from "../../tools/git/git.ts";
import { CODE_OPS } from "../../tools/language/tools.ts";
import type { Project } from "../../tools/project.ts";
import { joinResults, runBatch } from "../../tools/runner/batch-runner.ts";
import { refuseIfHeldBack } from "../../tools/runner/held-back.ts";
import type { WorkspaceHost } from "../../tools/runner/host.ts";
import type { Screen, ToolRuntime } from "../../tools/runner/runtime.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { agentScreen, bothScreens } from "../approvals/agent-screen.ts";
import type { RuleSources } from "../approvals/saved-rules.ts";
import type { Workspaces, WorkspaceUse } from "../workspaces/workspace.ts";
import { listCalls } from "./built-in/calls.ts";
import { claudeLog } from "./built-in/claude-log.ts";
import { gc } from "./built-in/gc.ts";
import { type Attempt, guard, judgeAttempt, type Verdict } from "./built-in/guard.ts";
import { help } from "./built-in/help.ts";
import { listOps } from "./built-in/list-ops.ts";
import { findOp, type Op, type OpHost, splitOp } from "./built-in/op.ts";
import { radar } from "./built-in/radar.ts";
import { registry } from "./built-in/registry.ts";
import { claims } from "./claims/op.ts";
import { classifyOp } from "./classify/op.ts";
import { aliasOp, Expansion } from "./custom/alias.ts";
import { customOp } from "./custom/custom-op.ts";
import { pluginMarketplace } from "./marketplace/op.ts";
import { vim } from "./vim/op.ts";

const ABOUT_HEARTH: readonly Op[] = [listOps, help, registry, listCalls, init, gc, guard];
const BUILT_IN: readonly Op[] = [...WORKSPACE_TOOLS, ...CODE_OPS, ...GIT_OPS, ...ABOUT_HEARTH];
const FORGE_OPS = [...FORGE_REPORTS, ...FORGE_ACTS];
const SMALL_OPS = [claims, classifyOp, vim, pluginMarketplace, claudeLog];
/** A custom op or alias of the same name comes first, since it may be the older one. */
const YIELDING: readonly Op[] = [...FORGE_OPS, ...aliasesOf(FORGE_OPS), radar, ...SMALL_OPS];

export const OP_NAMES: readonly string[] = [...BUILT_IN, ...YIELDING].map(({ name }) => name);

/** `cwd` and `repo` are taken by `hearth batch`, and `batch` by the model's. */
function isFree({ name }: { name: string }): boolean {
  return !["cwd", "repo", "batch"].includes(name) && !BUILT_IN.some((op) => op.name === name || op.op === name);
}

export function customOpsOf({ ops, root }: Project): Tool<WorkspaceHost>[] {
  return ops.filter(isFree).map((op) => customOp(op, root));
}

export interface OpServices extends RuleSources {
  workspaces: Workspaces;
}

/** Runs tools with no model: `hearth batch`, `tools/run` and MCP. The user's own acts need no approval. */
export class OpRunner {
  private readonly runtime: ToolRuntime<OpHost>;
  private readonly expansion: Expansion;

  /** With `heldTo`, the calls are treated as an agent's, under those rules as well as any that hold for the caller. */
  constructor(services: OpServices, use: WorkspaceUse, heldTo?: Screen) {
    const workspace = services.workspaces.open(use);
    const project = workspace.host.project();
    const ops = new Map([...BUILT_IN, ...customOpsOf(project)].map((op) => [op.name, op]));
    const aliases = project.aliases.filter((alias) => isFree(alias) && !ops.has(alias.name));
    const isTaken = (name: string): boolean => ops.has(name) || aliases.some((alias) => alias.name === name);
    for (const op of YIELDING) if (!isTaken(op.name) && !isTaken(op.op)) ops.set(op.name, op);
    for (const alias of aliases) ops.set(alias.name, aliasOp(alias, aliases, ops));
    this.expansion = new Expansion(aliases, ops);
    const { role, env } = use.caller;
    const own = role === "agent" ? agentScreen(services, workspace.host.folder, env) : undefined;
    const screen = own && heldTo ? bothScreens(own, heldTo) : (own ?? heldTo);
    const refuseIfPlanning = (): void => {
      if (screen && use.settings.mode === "plan") throw new ToolError("The mode is plan, so an agent may only read.");
    };
    this.runtime = {
      ...workspace,
      screen: screen && (() => screen),
      tools: ops,
      host: { ...workspace.host, ...(screen && { mcp: refuseMcp }), services, use, ops },
      requireWritable(tool, summary) {
        workspace.requireWritable(tool, summary);
        refuseIfPlanning();
      },
      async authorize(action) {
        await workspace.authorize(action);
        if (!screen) return;
        limitAgent(action);
        refuseIfPlanning();
        await screen.authorize(action);
      },
    };
  }

  list(): ToolInfo[] {
    // The tool `git` stands for its reading ops.
    const folded: Op[] = GIT_OPS.filter(({ level }) => level === "read");
    const listed = [...this.runtime.tools.values()].filter((op) => !folded.includes(op) && !op.aliasOf);
    return listed.map((op) => ({
      name: op.name,
      description: op.description,
      inputSchema: op.inputSchema(),
      usage: jsonUsage(op),
      level: op.level,
      kind: op.isCustom ? "custom" : ABOUT_HEARTH.includes(op) || YIELDING.includes(op) ? "hearth" : "workspace",
    }));
  }

  judge(attempt: Attempt): Promise<Verdict> {
    return judgeAttempt(attempt, this.runtime.host);
  }

  /** Gives one result for each call, so those of an alias's steps are joined. */
  async run(calls: ToolCall[], budget: number | undefined): Promise<ToolResult[]> {
    const expanded = calls.map((call) => ({ call, steps: orRunNothing(call.tool, () => this.expansion.of(call)) }));
    const results = await runBatch(
      expanded.flatMap(({ steps }) => steps),
      () => this.runtime,
      { budget },
    );
    return expanded.flatMap(({ call, steps }) => {
      const own = results.splice(0, steps.length);
      if (steps[0] === call) return own;
      const { budget: _budget, ...joined } = joinResults(own);
      return { ...joined, summary: call.tool, ms: own.reduce((sum, { ms }) => sum + ms, 0) };
    });
  }

  /** Reads ops as they were typed. One that cannot be read fails the request, so that none of the others runs. */
  parse({ op: text, input }: TypedOp, repo?: string): { op: string; call: ToolCall }[] {
    const { name, args } = splitOp(text);
    return orRunNothing(text, () => {
      const tool = findOp(this.runtime.tools, name);
      if (!tool) refuseIfHeldBack(name, this.runtime.host.project());
      if (!tool) throw new ToolError(`There is no op "${oneLine(name, 40)}". \`hearth batch ops\` lists them.`);
      const given = input ?? inputFromColons(tool, args);
      const takesRepo = repo !== undefined && !tool.isCustom && "repo" in fieldsOf(tool).properties;
      return [{ op: text, call: { tool: tool.name, input: takesRepo ? { repo, ...given } : given } }];
    });
  }
}

function orRunNothing<Result>(op: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    throw new HearthError("InvalidParams", `Nothing was run, because of ${oneLine(op, 80)}\n${messageOf(error)}`);
  }
}

/** Even a list of its tools would start the server. */
function refuseMcp(): never {
  throw new ToolError("An agent may not use MCP servers through Hearth's tools.");
}

function limitAgent({ level, command, host, outside }: Action): void {
  if (host !== undefined) throw new ToolError("An agent may not fetch pages through Hearth's tools.");
  if (level === "exec" || command !== undefined)
    throw new ToolError("An agent may not run commands through Hearth's tools.");
  if (outside.length > 0) throw new ToolError(`An agent may not write outside its folder: ${outside.join(", ")}`);
}
