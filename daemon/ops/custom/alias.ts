import { JsonObject, Level, type ToolCall } from "../../../protocol/content/content.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { oneLine } from "../../../protocol/text.ts";
import { inputFromColons } from "../../../tools/colon-form.ts";
import type { Configured } from "../../../tools/project.ts";
import { defineTool, ToolError } from "../../../tools/tool.ts";
import { findOp, type Op, splitOp } from "../built-in/op.ts";
import { type Given, signatureOf } from "./arguments.ts";

type Alias = Configured<"aliases">;
type Step = Alias["ops"][number];
type Ops = ReadonlyMap<string, Op>;

const PLACEHOLDER = /\{([\w-]+)\}/g;
const DEEPEST = 16;

/** How an alias is listed and its input read. Its class is the highest among the ops that it reaches. */
export function aliasOp(alias: Alias, aliases: Alias[], ops: Ops): Op {
  const reached = new Set([alias.name]);
  for (const name of reached) {
    for (const step of aliases.find((each) => each.name === name)?.ops ?? []) reached.add(nameOf(step));
  }
  const levels = [...reached].map((name) => findOp(ops, name)?.level);
  const op = defineTool({
    name: alias.name,
    description: alias.description ?? `Run ${oneLine(alias.ops.map(nameOf).join(", "), 100)}.`,
    level: Level.options.findLast((level) => levels.includes(level)) ?? "read",
    ...signatureOf(alias.args),
    prepare() {
      throw new ToolError(`${alias.name} is an alias, and must be expanded before it is run.`);
    },
  });
  return { ...op, isCustom: true };
}

/** Expands the aliases of one batch, which share its limits. */
export class Expansion {
  private calls = 0;
  private characters = 0;

  constructor(
    private readonly aliases: Alias[],
    private readonly ops: Ops,
  ) {}

  /** Any call that is no alias stands for itself. */
  of(call: ToolCall, trail: string[] = []): ToolCall[] {
    const alias = this.aliases.find(({ name }) => name === call.tool);
    if (!alias) {
      if (++this.calls > LIMITS.batchCalls) throw new ToolError(`A batch holds at most ${LIMITS.batchCalls} calls.`);
      return [call];
    }
    const way = [...trail, alias.name];
    if (trail.includes(alias.name)) throw new ToolError(`An alias may not use itself: ${way.join(" > ")}.`);
    if (way.length > DEEPEST) throw new ToolError(`Aliases nest at most ${DEEPEST} deep: ${way.join(" > ")}.`);
    const parsed = signatureOf(alias.args).input.safeParse(call.input);
    if (!parsed.success) throw new ToolError(`Invalid input for ${alias.name}: ${explainIssues(parsed.error)}`);
    const given = new Map(Object.keys(alias.args).map((name) => [name, parsed.data[name]]));
    return alias.ops.flatMap((step) => this.of(this.callOf(step, alias, given), way));
  }

  /** Text is put in after the step has been split at its colons, so that it cannot add an argument. */
  private callOf(step: Step, alias: Alias, given: Map<string, Given[string]>): ToolCall {
    const where = `The alias ${alias.name} in ${alias.source}`;
    const op = findOp(this.ops, nameOf(step));
    if (!op) throw new ToolError(`${where} uses ${nameOf(step)}, which is no op here.`);
    if (op.name === "bash" && [...given.keys()].some((name) => JSON.stringify(step).includes(`{${name}}`))) {
      throw new ToolError(`${where} puts an argument into bash, where it would be code. Use a custom op for that.`);
    }
    const unlessText = (whole: string, name: string): string =>
      given.has(name) && typeof given.get(name) !== "string" ? String(given.get(name) ?? "") : whole;
    const input =
      typeof step === "string" ? inputFromColons(op, splitOp(step.replace(PLACEHOLDER, unlessText)).args) : step.input;
    const filled = JSON.parse(JSON.stringify(input), (_key, value: unknown) =>
      typeof value === "string" ? this.fill(value, given) : value,
    );
    return { tool: op.name, input: JsonObject.parse(filled) };
  }

  /** A placeholder that stands alone keeps its value's type. */
  private fill(text: string, given: Map<string, Given[string]>): Given[string] {
    const take = (name: string): Given[string] => {
      this.characters += String(given.get(name)).length;
      if (this.characters > LIMITS.frameBytes) throw new ToolError("The aliases expand to more than a request holds.");
      return given.get(name);
    };
    const alone = text.slice(1, -1);
    if (text === `{${alone}}` && given.has(alone)) return take(alone);
    return text.replace(PLACEHOLDER, (whole, name: string) => (given.has(name) ? String(take(name) ?? "") : whole));
  }
}

function nameOf(step: Step): string {
  return typeof step === "string" ? splitOp(step).name : step.tool;
}
