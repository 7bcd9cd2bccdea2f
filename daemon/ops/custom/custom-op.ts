import { isDeepStrictEqual } from "node:util";
import { oneLine } from "../../../protocol/text.ts";
import { NOTE_ROOM } from "../../../tools/budget.ts";
import { runConfigured, showConfigured, type Values } from "../../../tools/programs/configured-command.ts";
import type { ShellHost } from "../../../tools/programs/host.ts";
import type { Configured, Project } from "../../../tools/project.ts";
import { reportCommand, untilFlooded } from "../../../tools/shell/bash.ts";
import { defineTool, type ProjectHost, type Tool, type ToolContext, ToolError } from "../../../tools/tool.ts";
import { signatureOf } from "./arguments.ts";

/** A configured command as a tool. */
export function customOp(op: Configured<"ops">, root: string): Tool<ShellHost & ProjectHost> {
  const { name, command, level, timeoutSeconds } = op;
  const tool = defineTool({
    name,
    level,
    description: op.description ?? `Run ${oneLine(command, 100)}`,
    partOf: "batch",
    isRepeatable: false,
    ...signatureOf(op.args),
    prepare(input, context: ToolContext<ShellHost & ProjectHost>) {
      requireInForce(op, context.project());
      const values: Values = {};
      for (const [arg, { type }] of Object.entries(op.args)) {
        const text = input[arg]?.toString();
        if (text === undefined) values[arg] = [];
        else values[arg] = type === "path" ? { path: context.folder.locate(text).real } : text;
      }
      const shown = showConfigured({ command, values, root });
      return {
        summary: `${name}: $ ${oneLine(shown, 200)}${root === context.folder.root ? "" : ` (in ${root})`}`,
        command: shown,
        sandboxed: context.sandbox !== undefined,
        async execute() {
          // An approval may have waited for a long time.
          requireInForce(op, context.project());
          const capacity = Math.max(1, context.budget - NOTE_ROOM);
          const onOutput = untilFlooded((text) => context.onOutput(text));
          const run = () => runConfigured({ command, values, root, timeoutSeconds, capacity, onOutput }, context);
          // Reads run side by side, and have nothing to undo.
          const result = await (level === "read" ? run() : context.aroundCommand(shown, run));
          return reportCommand(result, capacity, timeoutSeconds * 1000, "the op's timeoutSeconds");
        },
      };
    },
  });
  return { ...tool, isCustom: true };
}

function requireInForce(op: Configured<"ops">, { ops, whyHeldBack }: Project): void {
  if (ops.some((current) => isDeepStrictEqual(current, op))) return;
  throw new ToolError(`${op.name} was not run. ${whyHeldBack ?? `It has just been changed in ${op.source}.`}`);
}
