import * as z from "zod";
import type { ToolDetails } from "../../protocol/content/tool-details.ts";
import { oneLine } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import type { ShellHost } from "../programs/host.ts";
import { type CommandResult, type Ending, runCommand } from "../programs/run-command.ts";
import { findShell } from "../system-shell.ts";
import { defineTool, type ProvedRun, type ToolContext, type ToolOutput } from "../tool.ts";

export const DEFAULT_TIMEOUT_MS = 120_000;
export const LONGEST_TIMEOUT_MS = 3_600_000;
const MOST_LIVE_CHARACTERS = 1_000_000;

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
        const { program, args } = findShell(env);
        const capacity = Math.max(1, context.budget - NOTE_ROOM);
        const onOutput = untilFlooded((text) => context.onOutput(text));
        const result = await context.aroundCommand(command, () =>
          runCommand({ program, args: [...args, script], timeoutMs, capacity, onOutput }, { ...context, env }),
        );
        return reportCommand(result, capacity, timeoutMs, "timeout_ms");
      },
    };
  },
});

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
  { ending, stdout, stderr, leftRunning, note }: CommandResult,
  room: number,
  timeoutMs: number,
  timeoutName: string,
): CommandOutput {
  const stderrRoom = Math.min(stderr.length, Math.max(Math.floor(room / 2), room - stdout.length));
  const out = stdout.text(room - stderrRoom).trimEnd();
  const errors = stderr.text(stderrRoom).trimEnd();
  const labelled = stderr.length > 0 && `[stderr]\n${errors}`;
  const leftOver = leftRunning && "[Background processes keep running; their output is dropped.]";
  const outcome = describeEnding(ending, timeoutMs);
  const verdict =
    ending.kind === "timeout"
      ? `[${outcome}; its processes were ended. Raise ${timeoutName} if needed.]`
      : `[${outcome}]`;
  const ok = ending.kind === "exited" && ending.code === 0;
  return {
    text: [out, labelled, leftOver, verdict, note].filter(Boolean).join("\n"),
    remarks: [out, out ? labelled : errors, leftOver, (!ok || note) && verdict, note].filter(Boolean).join("\n"),
    outcome,
    ok,
    details: detailsOfEnding(ending),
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
