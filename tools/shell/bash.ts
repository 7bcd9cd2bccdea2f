import * as z from "zod";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { oneLine } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import type { ShellHost } from "../programs/host.ts";
import { linesIn, ModelOutput } from "../programs/output/model-output.ts";
import { type Command, type CommandResult, type Ending, runCommand } from "../programs/run-command.ts";
import { findShell, type Shell } from "../system-shell.ts";
import { defineTool, type ProvedRun, type ToolContext, type ToolOutput } from "../tool.ts";
import { REPORT_FD, withFailedStage, withProbe } from "./pipeline.ts";

export const DEFAULT_TIMEOUT_MS = 120_000;
export const LONGEST_TIMEOUT_MS = 3_600_000;
const MOST_LIVE_CHARACTERS = 1_000_000;
const PROMPT_HINT =
  "[It seems to have asked for input, and had none. Pass flags that answer it, or run it with shell and terminal: true.]";

export type Script = Pick<Command, "program" | "args" | "stdin" | "reportOn"> & { hasTerminal?: boolean };

export const bash = defineTool({
  name: "bash",
  args: ["command..."],
  description:
    "Run a shell command. Each call starts afresh in the working folder, with no terminal and no stdin. " +
    "To read, search or edit files, use the other tools.",
  level: "exec",
  input: z.strictObject({
    command: z.string().min(1),
    timeout_ms: z.int().min(1).max(LONGEST_TIMEOUT_MS).optional().describe(`Default ${DEFAULT_TIMEOUT_MS}`),
  }),
  prepare({ command, timeout_ms: timeoutMs = DEFAULT_TIMEOUT_MS }, context: ToolContext<ShellHost>) {
    let proved: ProvedRun | undefined;
    return {
      summary: `$ ${oneLine(command, 200)}`,
      command,
      sandboxed: context.sandbox !== undefined,
      runAs(run) {
        proved = run;
      },
      async execute() {
        const { script = command, env = context.env } = proved ?? {};
        const shell = findShell(env);
        // A command that is proved to only read leaves nothing to undo.
        const around: ShellHost["aroundCommand"] = proved ? (_command, run) => run() : context.aroundCommand;
        if (context.forModel) {
          const run = () => runForModel(command, scriptForModel(script, shell), timeoutMs, { ...context, env });
          return (await around(command, run)).output;
        }
        const { program, args } = shell;
        const capacity = Math.max(1, context.budget - NOTE_ROOM);
        const onOutput = untilFlooded((text) => context.onOutput(text));
        const result = await around(command, () =>
          runCommand({ program, args: [...args, script], timeoutMs, capacity, onOutput }, { ...context, env }),
        );
        return reportCommand(result, capacity, timeoutMs, "timeout_ms");
      },
    };
  },
});

/** Both streams share one pipe, which alone keeps their order. */
function scriptForModel(command: string, shell: Shell): Script {
  const { name, program, args } = shell;
  if (name === "PowerShell") return { program, args: [...args, command] };
  const probed = withProbe(command, shell);
  if (probed === command) return { program, args: [...args, `exec 2>&1; ${command}`] };
  return { program, args: [...args, `exec 2>&1 ${REPORT_FD}>&3 3>&-; ${probed}`], reportOn: 3 };
}

/** Runs the script of a model's command, and chooses what the model sees of its output. */
export async function runForModel(
  command: string,
  script: Script,
  timeoutMs: number,
  context: ToolContext<ShellHost>,
): Promise<{ result: CommandResult; output: ToolOutput }> {
  const seen = new ModelOutput(context.savedOutputs);
  const showLive = untilFlooded((text) => context.onOutput(text));
  const onOutput = (text: string): void => {
    seen.add(text);
    showLive(text);
  };
  const result = await runCommand({ ...script, timeoutMs, capacity: 1, onOutput }, context);
  const { text, outputLines, hasMore, endsInPrompt } = seen.read(context.budget - 2 * NOTE_ROOM);
  const { outcome, ok, details, leftOver, verdict } = judge(result, timeoutMs, "timeout_ms");
  const output = {
    text: [text, leftOver, verdict, result.note, endsInPrompt && PROMPT_HINT].filter(Boolean).join("\n"),
    outcome,
    ok,
    details: { ...details, outputLines, ...(hasMore && { hasMore }) },
  };
  return { result, output: withFailedStage(output, command, result.report) };
}

/** Nobody can watch megabytes go by, and sending them would cost every client. */
export function untilFlooded(show: (text: string) => void): (text: string) => void {
  let room = MOST_LIVE_CHARACTERS;
  return (text) => {
    if (room <= 0) return;
    room -= text.length;
    show(room > 0 ? text : `${text}\n[Further output is not shown live.]\n`);
  };
}

export interface CommandOutput extends ToolOutput {
  /** The text without the note of a plain success, and without the label of a lone stderr. */
  remarks: string;
}

export function reportCommand(
  result: CommandResult,
  room: number,
  timeoutMs: number,
  timeoutName: string,
): CommandOutput {
  const { stdout, stderr, note } = result;
  const stderrRoom = Math.min(stderr.length, Math.max(Math.floor(room / 2), room - stdout.length));
  const out = stdout.text(room - stderrRoom).trimEnd();
  const errors = stderr.text(stderrRoom).trimEnd();
  const labelled = stderr.length > 0 && `[stderr]\n${errors}`;
  const { outcome, ok, details, leftOver, verdict } = judge(result, timeoutMs, timeoutName);
  return {
    text: [out, labelled, leftOver, verdict, note].filter(Boolean).join("\n"),
    remarks: [out, out ? labelled : errors, leftOver, (!ok || note) && verdict, note].filter(Boolean).join("\n"),
    outcome,
    ok,
    details: { ...details, outputLines: linesIn(out) + linesIn(labelled || "") },
  };
}

/** A command's output under a line that is for people too. */
export function headed(line: string, { text, details }: ToolOutput): Pick<ToolOutput, "text" | "details"> {
  return { text: `${line}\n${text}`, details: { ...details, outputLines: (details?.outputLines ?? 0) + 1 } };
}

function judge(
  { ending, leftRunning }: CommandResult,
  timeoutMs: number,
  timeoutName: string,
): { outcome: string; ok: boolean; details: ToolDetails; leftOver: string | false; verdict: string } {
  const outcome = describeEnding(ending, timeoutMs);
  const advice = ending.kind === "timeout" ? `; its processes were ended. Raise ${timeoutName} if needed.` : "";
  return {
    outcome,
    ok: ending.kind === "exited" && ending.code === 0,
    details: detailsOfEnding(ending),
    leftOver: leftRunning && "[Background processes keep running; their output is dropped.]",
    verdict: `[${outcome}${advice}]`,
  };
}

export function detailsOfEnding(ending: Ending): ToolDetails {
  if (ending.kind === "exited") return { ending: ending.kind, exitCode: ending.code };
  return ending.kind === "killed" ? { ending: ending.kind, signal: ending.signal } : { ending: ending.kind };
}

export function describeEnding(ending: Ending, timeoutMs: number): string {
  switch (ending.kind) {
    case "exited":
      return `exit code ${ending.code}`;
    case "killed":
      return `killed by ${ending.signal}`;
    case "timeout":
      return `timed out after ${timeoutMs} ms`;
    case "cancelled":
      return "cancelled";
  }
}
