import { NOTE_ROOM } from "../budget.ts";
import { runCommand } from "../programs/run-command.ts";
import { sandboxNote } from "../sandbox/sandbox.ts";
import { type CommandOutput, reportCommand, untilFlooded } from "../shell/bash.ts";
import { quote } from "../system-shell.ts";
import type { GitHost } from "./repository/access.ts";
import type { Checkout } from "./repository/checkout.ts";
import { findGit } from "./repository/read-git.ts";

/** A hook may run a whole test suite. */
const TIMEOUT_MS = 600_000;
/** Variables that would make git act on another repository than the one that was shown. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w+_PATHSPECS)$/;

/** Git commands that act, run as any command is: with hooks, the user's environment and the sandbox. */
export class GitCommand {
  /** The command as a person would type it, for the rules and the approval. */
  readonly text: string;
  private readonly steps: string[][];

  constructor(
    { base }: Checkout,
    steps: string[][],
    private readonly context: GitHost & { budget: number; reader?: "user" },
  ) {
    this.steps = steps.map((args) => (base === context.folder.root ? args : ["-C", base, ...args]));
    this.text = this.steps.map((args) => ["git", ...args].map(quote).join(" ")).join(" && ");
  }

  /** Stops at the first step that fails, and gives the output of the last that ran. */
  async run(stdin?: string): Promise<CommandOutput> {
    const { context } = this;
    const env = Object.fromEntries(Object.entries(context.env).filter(([name]) => !REDIRECTING.test(name)));
    const capacity = Math.max(NOTE_ROOM, Math.floor(context.budget / 2));
    const onOutput = untilFlooded((text) => context.onOutput(text));
    let output: CommandOutput = { text: "", remarks: "" };
    for (const args of this.steps) {
      const command = { program: findGit(env), args, timeoutMs: TIMEOUT_MS, capacity, onOutput, stdin };
      const result = await runCommand(command, { ...context, env });
      const note = result.note && context.sandbox && sandboxNote(context.sandbox, context.reader);
      output = reportCommand({ ...result, note }, capacity, TIMEOUT_MS, "timeout_ms of the bash tool, and use that,");
      if (!output.ok) break;
    }
    return output;
  }
}

/** What git and its hooks said on the way to a success. */
export function remarksIn({ remarks }: CommandOutput): string[] {
  return remarks ? [remarks] : [];
}
