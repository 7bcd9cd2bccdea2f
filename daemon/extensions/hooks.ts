import { hash } from "node:crypto";
import type { Logger } from "pino";
import type { ToolCall } from "../../protocol/content/content.ts";
import { messageOf } from "../../protocol/errors.ts";
import { runConfigured } from "../../tools/programs/configured-command.ts";
import type { CommandHost } from "../../tools/programs/host.ts";
import type { Configured, Project } from "../../tools/project.ts";
import type { ToolRuntime } from "../../tools/runner/runtime.ts";
import { type ProjectHost, ToolError } from "../../tools/tool.ts";
import { isMeantBy } from "../agent/tools/aliases.ts";
import type { Ending } from "../log/ending.ts";
import { TurnStopped } from "../log/ending.ts";
import type { EventLog } from "../log/event-log.ts";
import type { Turn } from "../log/turn.ts";
import type { Store } from "../store/store.ts";

const LONGEST_OUTPUT = 4000;
/** The exit code with which a hook objects, as opposed to failing. */
const OBJECTION = 2;

type Hook = Configured<"hooks">;
type Outcome = { verdict: "passed" | "objected" | "failed"; text: string };

/** Where a lead turn keeps its hooks for its sub-agents. */
export interface HookHolder {
  project?: Pick<Project, "hooks" | "root">;
}

/**
 * The hooks of one turn. They are read as its lead turn starts, so nothing that the turn does to a config file lifts
 * one, for itself or for a sub-agent.
 */
export class Hooks {
  private readonly hooks: Hook[];
  private readonly root: string;

  constructor(
    private readonly services: { store: Store; log: EventLog; logger: Logger },
    private readonly turn: Turn,
    private readonly host: CommandHost & ProjectHost,
    family: HookHolder,
  ) {
    family.project ??= guardedProject(turn, host);
    this.hooks = family.project.hooks;
    this.root = family.project.root;
  }

  /** `place` tells one stage of the turn from all others. */
  around(place: string): Pick<ToolRuntime, "beforeTool" | "afterTool"> {
    return {
      beforeTool: async (call) => {
        for (const hook of this.select("beforeTool", call)) {
          const { verdict, text } = await this.runOnce(hook, place, call);
          if (verdict === "failed") throw new ToolError(`Not run, because a hook could not check it. ${text}`);
          if (verdict === "objected") throw new ToolError(`Blocked by the hook ${hook.name}. ${text}`.trim());
        }
      },
      afterTool: async (call, result) => {
        const added: string[] = [];
        for (const hook of this.select("afterTool", call)) {
          const { verdict, text } = await this.runOnce(hook, place, call, { ok: result.ok, text: result.text });
          if (text) added.push(verdict === "failed" ? text : `From the hook ${hook.name}: ${text}`);
        }
        return { ...result, text: [result.text, ...added].join("\n") };
      },
    };
  }

  async turnEnded(ending: Ending): Promise<void> {
    for (const hook of this.select("turnEnd")) await this.run(hook, ending);
  }

  /** The question does not wait for these. */
  inputNeeded(): void {
    for (const hook of this.select("inputNeeded")) {
      const { approvalId, tool, summary } = this.services.store.approvals.open(this.turn.sessionId).at(-1) ?? {};
      this.run(hook, { approvalId, tool, summary }).catch((err) => this.services.logger.warn({ err }, "hook failed"));
    }
  }

  private select(on: Hook["on"], call?: ToolCall): Hook[] {
    return this.hooks.filter((hook) => hook.on === on && (!call || watches(hook, call)));
  }

  /** A call is prepared again when a file moves on, or after a restart. What its hooks said is then taken from the log. */
  private async runOnce(hook: Hook, place: string, call: ToolCall, result?: object): Promise<Outcome> {
    const { turnId, transcript } = this.turn;
    const key = hash("sha256", JSON.stringify([turnId, place, hook.name, hook.command, call])).slice(0, 16);
    const earlier = transcript.last("hook.finished", (event) => event.key === key);
    if (earlier) return earlier;
    const outcome = await this.run(hook, { ...call, result });
    await this.services.store.whenWritable({ signal: this.host.signal });
    if (!this.host.signal.aborted)
      transcript.append({ type: "hook.finished", turnId, hook: hook.name, key, ...outcome });
    return outcome;
  }

  private async run(hook: Hook, details: object): Promise<Outcome> {
    const { sessionId, turnId } = this.turn;
    const input = { on: hook.on, sessionId, turnId, folder: this.host.folder.root, ...details };
    try {
      return await this.execute(hook, `${JSON.stringify(input)}\n`);
    } catch (error) {
      const text = `The hook ${hook.name} (${hook.source}) failed: ${messageOf(error)}`.trim();
      if (!this.host.signal.aborted)
        this.services.log.append(sessionId, "hearth", { type: "notice", level: "warning", text });
      return { verdict: "failed", text };
    }
  }

  private async execute({ on, command, timeoutSeconds, folder = this.root }: Hook, stdin: string): Promise<Outcome> {
    const run = { command, values: {}, root: folder, timeoutSeconds, capacity: LONGEST_OUTPUT, stdin };
    const { ending, stdout, stderr } = await runConfigured(run, this.host);
    const said = [stderr.text().trim(), stdout.text().trim()].filter(Boolean).join("\n");
    if (ending.kind === "timeout") throw new Error(`it ran past its ${timeoutSeconds} s (timeoutSeconds). ${said}`);
    if (ending.kind === "cancelled") throw new Error("the turn was stopped.");
    if (ending.kind === "killed") throw new Error(`it was killed by ${ending.signal}. ${said}`);
    if (ending.code === 0) return { verdict: "passed", text: stdout.text().trim() };
    const mayObject = on === "beforeTool" || on === "afterTool";
    if (ending.code === OBJECTION && mayObject) return { verdict: "objected", text: said || "It gave no reason." };
    throw new Error(`exit code ${ending.code}. ${said}`);
  }
}

/** A turn that only compacts calls no tool, and so needs no guard. */
function guardedProject({ prompt }: Turn, host: CommandHost & ProjectHost): Project {
  const project = host.project();
  if (project.whyUnguarded && !prompt.compact)
    throw new TurnStopped(`The turn cannot run unguarded. ${project.whyUnguarded}`);
  return project;
}

/** A batch is seen as its calls, unless a hook asks for it by name. */
function watches({ tools }: Hook, { tool, input }: ToolCall): boolean {
  return tools?.some((name) => isMeantBy(name, tool, "command" in Object(input))) ?? tool !== "batch";
}
