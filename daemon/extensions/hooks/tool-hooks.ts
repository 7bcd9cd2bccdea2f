import type { ToolCall, ToolResult } from "../../../protocol/content/content.ts";
import type { Action } from "../../../tools/action.ts";
import type { FileChange } from "../../../tools/file-change.ts";
import type { ToolRuntime } from "../../../tools/runner/runtime.ts";
import { Declined } from "../../../tools/tool.ts";
import { isMeantBy } from "../../agent/tools/aliases.ts";
import { Rulebook } from "../../approvals/rulebook.ts";
import { checkoutOf } from "../../config/files/checkout.ts";
import { canRewrite, rewritten, type View, viewsOfCall, viewsOfChanges } from "./claude-view.ts";
import type { Hooks } from "./hooks.ts";
import type { Hook, Outcome } from "./run.ts";

const blocked = (reason: string): Declined => new Declined(reason, undefined, "hook");

/** The hooks around the calls of one stage. `place` tells that stage from all others of the turn. */
export class ToolHooks implements Pick<ToolRuntime, "beforeTool" | "beforeChanges" | "afterTool"> {
  private readonly questions = new Set<string>();
  private readonly context = new Map<ToolCall, string[]>();

  constructor(
    private readonly hooks: Hooks,
    private readonly place: string,
  ) {}

  /** The action, as one to be asked about if a hook wants that. */
  readonly judged = (action: Action): Action =>
    this.questions.size > 0 ? { ...action, consent: [...this.questions].join(" ") } : action;

  readonly beforeTool = async (given: ToolCall): Promise<ToolCall> => {
    let call = given;
    const { hooks } = this;
    for (const hook of hooks.on("beforeTool").filter(({ claude }) => claude)) {
      for (const view of viewsOfCall(call, hooks.host.folder)) {
        const { input } = (await this.before(hook, given, view)) ?? {};
        if (input && !canRewrite(call))
          throw blocked(`Not run: the hook ${hook.name} changes its input, which Hearth cannot do for ${call.tool}.`);
        if (input) call = rewritten(call, input);
      }
    }
    // Hearth's own come last, so that they judge what will really be done.
    for (const hook of this.own("beforeTool", call)) this.heed(hook, given, await this.runOwn(hook, call));
    return call;
  };

  readonly beforeChanges = async (call: ToolCall, changes: FileChange[]): Promise<void> => {
    for (const hook of this.hooks.on("beforeTool").filter(({ claude }) => claude)) {
      for (const view of viewsOfChanges(call, changes)) {
        if ((await this.before(hook, call, view))?.input)
          throw blocked(
            `Not run: the hook ${hook.name} changes its input, which Hearth can do only for edit_file and write_file.`,
          );
      }
    }
  };

  readonly afterTool = async (call: ToolCall, result: ToolResult, changes: FileChange[] = []): Promise<ToolResult> => {
    const { hooks } = this;
    const added = this.context.get(call) ?? [];
    const add = (hook: Hook, { verdict, text }: Outcome): void => {
      if (text) added.push(verdict === "failed" ? text : `From the hook ${hook.name}: ${text}`);
    };
    for (const hook of this.own("afterTool", call))
      add(hook, await this.runOwn(hook, call, { ok: result.ok, text: result.text }));
    const event = result.ok ? "PostToolUse" : "PostToolUseFailure";
    const foreign = hooks.on("afterTool").filter(({ claude }) => claude?.event === event);
    const views = foreign.length > 0 ? [...viewsOfCall(call, hooks.host.folder), ...viewsOfChanges(call, changes)] : [];
    for (const hook of foreign) {
      for (const view of views) {
        const response = {
          stdout: result.text,
          stderr: "",
          interrupted: false,
          success: result.ok,
          filePath: view.input.file_path,
        };
        const outcome = await this.runForeign(
          hook,
          view,
          result.ok ? { tool_response: response } : { error: result.text },
        );
        if (outcome) add(hook, outcome);
      }
    }
    return { ...result, text: [result.text, ...added].join("\n") };
  };

  private async before(hook: Hook, call: ToolCall, view: View): Promise<Outcome | undefined> {
    const outcome = await this.runForeign(hook, view);
    if (outcome) this.heed(hook, call, outcome);
    return outcome;
  }

  private heed({ name, claude }: Hook, call: ToolCall, { verdict, text }: Outcome): void {
    if (verdict === "failed") throw blocked(`Not run, because a hook could not check it. ${text}`);
    if (verdict === "objected" || verdict === "halted")
      throw blocked(`Blocked by the hook ${name}${text ? `: ${text}` : "."}`);
    if (verdict === "asked") this.questions.add(`The hook ${name} asks: ${text}`);
    else if (claude && text)
      this.context.set(call, [`From the hook ${name}: ${text}`, ...(this.context.get(call) ?? [])]);
  }

  /** A batch is seen as its calls, unless a hook asks for it by name. */
  private own(event: Hook["on"], { tool, input }: ToolCall): Hook[] {
    const watches = ({ tools }: Hook) =>
      tools?.some((name) => isMeantBy(name, tool, "command" in Object(input))) ?? tool !== "batch";
    return this.hooks.on(event).filter((hook) => !hook.claude && watches(hook));
  }

  private runOwn(hook: Hook, call: ToolCall, result?: object): Promise<Outcome> {
    return this.hooks.once(hook, [this.hooks.turn.turnId, this.place, call], { own: { ...call, result }, claude: {} });
  }

  /** Nothing if the hook is not for this view. */
  private async runForeign(hook: Hook, view: View, more: object = {}): Promise<Outcome | undefined> {
    const { hooks, place } = this;
    if (!hooks.on(hook.on, ...view.names).includes(hook) || !(await this.meetsCondition(hook, view))) return undefined;
    const claude = { tool_name: view.names[0], tool_input: view.input, tool_use_id: place, ...more };
    return hooks.once(hook, [hooks.turn.turnId, place, view], { own: {}, claude });
  }

  /** A condition is a rule. Where it cannot be told whether that applies, the hook runs. */
  private async meetsCondition({ claude }: Hook, { input }: View): Promise<boolean> {
    const { command, file_path: path } = input;
    if (!claude?.only || (typeof command !== "string" && typeof path !== "string")) return true;
    const { folder, env } = this.hooks.host;
    const rules = claude.only.map((rule) => ({ effect: "ask", rule, scope: "session" }) as const);
    const places = typeof path === "string" ? [folder.placeOf(path)] : [];
    const action = {
      tool: "",
      level: "exec" as const,
      summary: "",
      fingerprint: "",
      outside: [],
      reads: places,
      writes: places,
    };
    const book = new Rulebook(rules, checkoutOf(folder.root).root, folder, env);
    return (
      (await book.objection({ ...action, command: typeof command === "string" ? command : undefined })) !== undefined
    );
  }
}
