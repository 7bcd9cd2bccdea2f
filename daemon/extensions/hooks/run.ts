// Runs one hook's command, and reads what it has to say.
import { devNull } from "node:os";
import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import { middleCut } from "../../../protocol/text.ts";
import { runConfigured } from "../../../tools/programs/configured-command.ts";
import type { CommandHost } from "../../../tools/programs/host.ts";
import type { Configured } from "../../../tools/project.ts";

export type Hook = Configured<"hooks">;
export type Outcome = Pick<EventOf<"hook.finished">, "verdict" | "text" | "input"> & { notice?: string };

const LONGEST_OUTPUT = 4000;
const LONGEST_CONTEXT = 10_000;
/** A changed input may hold a whole file. */
const LONGEST_JSON = 1_000_000;
/** The exit code with which a hook objects, as opposed to failing. */
const OBJECTION = 2;
const MAY_OBJECT: Hook["on"][] = ["beforeTool", "afterTool", "prompt", "stop", "agentStop"];
const ADD_CONTEXT: Hook["on"][] = ["sessionStart", "prompt", "agentStart"];
/** The shell's, for a program that is missing or may not be run. */
const NOT_STARTED = [126, 127];

const ClaudeOutput = z.object({
  continue: z.boolean().optional(),
  stopReason: z.string().optional(),
  systemMessage: z.string().optional(),
  decision: z.string().nullish(),
  reason: z.string().optional(),
  hookSpecificOutput: z
    .object({
      permissionDecision: z.string().optional(),
      permissionDecisionReason: z.string().optional(),
      additionalContext: z.string().optional(),
      updatedInput: JsonObject.optional(),
    })
    .default({}),
});

/** Throws if the hook fails. `root` is the project's. */
export async function runHook(hook: Hook, input: object, host: CommandHost, root: string): Promise<Outcome> {
  const { on, command, timeoutSeconds, claude } = hook;
  const fed = claude ? { transcript_path: devNull, hook_event_name: claude.event, ...input } : input;
  const capacity = claude ? LONGEST_JSON : ADD_CONTEXT.includes(on) ? LONGEST_CONTEXT : LONGEST_OUTPUT;
  const folder = claude ? host.folder.root : (hook.folder ?? root);
  const env = claude ? { ...host.env, CLAUDE_PROJECT_DIR: claude.projectFolder ?? root } : host.env;
  const run = { command, values: {}, root: folder, timeoutSeconds, capacity, stdin: `${JSON.stringify(fed)}\n` };
  const { ending, ...streams } = await runConfigured(run, { ...host, env });
  const [stdout, stderr] = [streams.stdout.text().trim(), streams.stderr.text().trim()];
  const said = [stderr, stdout]
    .filter(Boolean)
    .map((text) => middleCut(text, LONGEST_OUTPUT))
    .join("\n");
  if (ending.kind === "timeout")
    throw new Error(`it ran past its ${timeoutSeconds} s (${claude ? "timeout" : "timeoutSeconds"}). ${said}`);
  if (ending.kind === "cancelled") throw new Error("the turn was stopped.");
  if (ending.kind === "killed") throw new Error(`it was killed by ${ending.signal}. ${said}`);
  if (ending.code === 0) return claude ? inClaudesWay(hook, stdout) : { verdict: "passed", text: stdout };
  if (ending.code === OBJECTION && MAY_OBJECT.includes(on))
    return { verdict: "objected", text: said || "It gave no reason." };
  const failure = `exit code ${ending.code}. ${said}`;
  // Such hooks are written to let a call go on after any other code. One that never started has judged nothing.
  if (claude && !NOT_STARTED.includes(ending.code))
    return { verdict: "passed", text: "", notice: `failed: ${failure}` };
  throw new Error(failure);
}

function inClaudesWay({ on }: Hook, stdout: string): Outcome {
  const json = jsonIn(stdout);
  if (!json) return { verdict: "passed", text: ADD_CONTEXT.includes(on) ? middleCut(stdout, LONGEST_CONTEXT) : "" };
  const parsed = ClaudeOutput.safeParse(json);
  if (!parsed.success) throw new Error(`its JSON is wrong at ${parsed.error.issues[0]?.path.join(".")}.`);
  const { systemMessage, stopReason, decision, reason, hookSpecificOutput: specific } = parsed.data;
  const { permissionDecision, permissionDecisionReason, additionalContext = "", updatedInput: input } = specific;
  const why = middleCut(permissionDecisionReason ?? reason ?? "It gave no reason.", LONGEST_OUTPUT);
  const approves = permissionDecision === "allow" || decision === "approve";
  const notice = systemMessage
    ? `says: ${middleCut(systemMessage, LONGEST_OUTPUT)}`
    : approves && on === "beforeTool" && !input
      ? "allows calls, which no hook can in Hearth. An allow rule can."
      : undefined;
  if (parsed.data.continue === false)
    return { verdict: "halted", text: middleCut(stopReason ?? why, LONGEST_OUTPUT), notice };
  if (MAY_OBJECT.includes(on) && (permissionDecision === "deny" || decision === "block"))
    return { verdict: "objected", text: why, notice };
  if (permissionDecision === "ask") return { verdict: "asked", text: why, input, notice };
  return { verdict: "passed", text: middleCut(additionalContext, LONGEST_CONTEXT), input, notice };
}

function jsonIn(text: string): JsonObject | undefined {
  try {
    return text.startsWith("{") ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
