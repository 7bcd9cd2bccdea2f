import { isAbsolute } from "node:path";
import * as z from "zod";
import { oneLine } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import { realPathOf } from "../folder.ts";
import type { CommandHost, ShellHost } from "../programs/host.ts";
import { findShell } from "../system-shell.ts";
import { defineTool, type Plan, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { DEFAULT_TIMEOUT_MS, LONGEST_TIMEOUT_MS, runForModel, type Script } from "./bash.ts";
import type { Job } from "./job.ts";
import { withProbe } from "./pipeline.ts";
import { freshState, type ShellState, scriptInState, showInState, stateAfter, terminalInState } from "./shell-state.ts";
import { keysOf, onTerminal } from "./terminal.ts";

/** Long enough to see a job that fails at once. */
const FIRST_LOOK_MS = 300;
const DEFAULT_WAIT_MS = 10_000;
/** Without `timeout_ms`, a job that has printed something and then paused this long is taken to have had its say. */
const QUIET_MS = 2000;
/** The same, where no text is awaited from a terminal. */
const ANSWER_QUIET_MS = 700;

/** What a session keeps for `shell`. */
export interface SessionShell {
  /** `lost` if the session has used a shell that this daemon does not hold. */
  state(): ShellState | "lost" | undefined;
  keep(state: ShellState): void;
  jobs(): Job[];
  startJob(command: string, run: Script, host: CommandHost): Job;
}

type Host = ShellHost & { shell: SessionShell };
type Context = ToolContext<Host>;

const Input = z.strictObject({
  command: z.string().min(1).optional(),
  background: z.boolean().optional(),
  terminal: z.boolean().optional(),
  job: z.int().optional(),
  stop: z.boolean().optional(),
  wait_for: z.string().min(1).max(1000).optional(),
  timeout_ms: z.int().min(1).max(LONGEST_TIMEOUT_MS).optional(),
});
type Input = z.infer<typeof Input>;

export const shell = defineTool<typeof Input, Host>({
  name: "shell",
  description:
    "Like bash, but keeps its folder and exported variables. background starts a job (server, watcher) that " +
    "outlives the turn. job reads its new output, or with stop ends it. wait_for awaits that text from a job. " +
    "terminal starts a job with one; job with command types a line (or ^C, ^D) to it. {} lists jobs.",
  level: "exec",
  input: Input,
  prepare(input, context) {
    const { command, job, stop, wait_for: waitFor } = input;
    const background = input.background || input.terminal;
    if (command !== undefined && job === undefined && !stop && (background || !waitFor)) {
      return planCommand(command, { ...input, background }, context);
    }
    if (job !== undefined && (command === undefined || !(stop || background))) return planJob(job, input, context);
    if (command !== undefined || background || stop || waitFor) {
      throw new ToolError("Give either command or job. stop needs job, and wait_for needs job or background.");
    }
    return { summary: "list jobs", level: "read", execute: () => ({ text: listJobs(context) }) };
  },
});

function planCommand(command: string, input: Input, context: Context): Plan {
  const { folder, env } = context;
  const found = findShell(env);
  if (found.name === "PowerShell") throw new ToolError("shell needs Git Bash. Use the bash tool.");
  if (command.includes("\0")) throw new ToolError("A command cannot hold a NUL character.");
  const kept = context.shell.state();
  if (kept === "lost") return planReset(context);
  const state = kept?.root === folder.root ? { ...kept, cwd: realPathOf(kept.cwd) } : freshState(folder.root);
  const shown = showInState(command, state, folder);
  const run = input.terminal
    ? terminalInState(onTerminal(command, found, env), state, found)
    : scriptInState(input.background ? command : withProbe(command, found), state, found);
  const where = state.cwd === folder.root ? "" : ` (in ${folder.placeOf(state.cwd).shown})`;
  return {
    summary: `shell: $ ${oneLine(command, 200)}${where}${input.background ? " (as a job)" : ""}`,
    command: shown,
    details: { inShell: true },
    sandboxed: context.sandbox !== undefined,
    execute: () =>
      context.aroundCommand(command, () =>
        input.background
          ? reportJob(context.shell.startJob(command, run, context), input, FIRST_LOOK_MS, context)
          : runAndKeep(command, run, state, input.timeout_ms ?? DEFAULT_TIMEOUT_MS, context),
      ),
  };
}

/** A command that was meant for another folder could do harm in this one, so it is not run. */
function planReset({ shell, folder }: Context): Plan {
  return {
    summary: "shell was reset",
    level: "read",
    execute() {
      shell.keep(freshState(folder.root));
      const text =
        "Not run: the shell was reset, as happens when the daemon restarts or a session is forked. It is back in " +
        "the working folder, without its variables and jobs. Set up what you need, and send the command again.";
      return { text, outcome: "not run", ok: false };
    },
  };
}

async function runAndKeep(
  command: string,
  run: Script,
  before: ShellState,
  timeoutMs: number,
  context: Context,
): Promise<ToolOutput> {
  const { result, output } = await runForModel(command, run, timeoutMs, context);
  const after = result.ending.kind === "exited" ? stateAfter(before, result.report) : undefined;
  const state = after ?? before;
  const cwd = isAbsolute(state.cwd) ? state.cwd : state.root;
  context.shell.keep({ ...state, cwd });
  if (!after) return { ...output, text: `${output.text}\n[The folder and variables are as before this call.]` };
  return cwd === before.cwd ? output : { ...output, text: `${output.text}\n[The shell is now in ${cwd}]` };
}

function planJob(id: number, input: Input, context: Context): Plan {
  const job = context.shell.jobs().find((each) => each.id === id);
  if (!job) throw new ToolError(`There is no job ${id}. A restart of the daemon ends all jobs.\n${listJobs(context)}`);
  // Typed text comes as `command`, which is where a hook that guards commands looks.
  if (input.command !== undefined) return planTyping(job, input.command, input, context);
  return {
    summary: `${input.stop ? "stop" : "read"} job ${id}: ${oneLine(job.command, 100)}`,
    level: "read",
    async execute() {
      if (input.stop) await job.stop();
      return reportJob(job, input, 0, context);
    },
  };
}

/**
 * The job may be a shell, so the rules judge what is typed as a command. The comment keeps a rule that allows `ls` here
 * from allowing it in a program where it could mean anything.
 */
function planTyping(job: Job, typed: string, input: Input, context: Context): Plan {
  if (job.ending) throw new ToolError(`Job ${job.id} has ended (${job.status}), so nothing was typed.`);
  if (!job.hasTerminal)
    throw new ToolError(`Job ${job.id} takes no input. Leave out job, or start it with terminal: true.`);
  const keys = keysOf(typed);
  const shown = keys.replaceAll("\r", "\n").replace("\x03", "^C").replace("\x04", "^D").trimEnd();
  const command = `# typed into the job: ${oneLine(job.command, 200)}\n${shown}`;
  return {
    summary: `type into job ${job.id}: ${oneLine(shown, 200) || "Enter"}`,
    command,
    sandboxed: job.isSandboxed,
    execute: () =>
      context.aroundCommand(command, () => {
        job.type(keys);
        return reportJob(job, input, FIRST_LOOK_MS, context);
      }),
  };
}

async function reportJob(job: Job, input: Input, lookMs: number, context: Context): Promise<ToolOutput> {
  const { wait_for: awaited, timeout_ms: timeoutMs } = input;
  const isAnswerDue = job.hasTerminal && lookMs > 0;
  const [waitMs, quietMs] =
    timeoutMs === undefined && (awaited || isAnswerDue)
      ? [DEFAULT_WAIT_MS, awaited ? QUIET_MS : ANSWER_QUIET_MS]
      : [timeoutMs ?? lookMs];
  const isMissing = !(await job.waitFor(awaited, waitMs, context.signal, quietMs)) && awaited !== undefined;
  const outcome = `job ${job.id}: ${job.status}`;
  const { text, outputLines, hasMore, endsInPrompt } = job.read(context.budget - 2 * NOTE_ROOM);
  const parts = [
    text || "[No new output.]",
    isMissing && `[The awaited text did not appear.${quietMs && !job.ending ? " timeout_ms waits longer." : ""}]`,
    `[${outcome}]`,
    job.ending?.note,
    endsInPrompt && !job.hasTerminal && "[It seems to have asked for input. With terminal: true it can be typed to.]",
  ];
  const ok = input.stop === true || job.ending?.ok !== false;
  const details = {
    ...job.ending?.details,
    outputLines,
    ...(hasMore && { hasMore }),
    job: { id: job.id, isRunning: !job.ending },
  };
  return { text: parts.filter(Boolean).join("\n"), outcome, ok, details };
}

function listJobs({ shell }: Context): string {
  const lines = shell.jobs().map(({ id, status, command }) => `job ${id} (${status}): ${oneLine(command, 200)}`);
  return lines.join("\n") || "There are no jobs.";
}
