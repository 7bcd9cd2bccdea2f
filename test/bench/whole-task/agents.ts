// How each agent is run on a task, and how it does each step with the tools that it has by default.
import { join } from "node:path";
import { quote } from "../../../tools/system-shell.ts";
import type { Json, ScriptedCall } from "../../support/script.ts";
import { codex, opencode, pi } from "../peer-programs.ts";
import { CLI, type Rig } from "../rig.ts";
import type { Step } from "./steps.ts";

export interface Agent {
  /** No agent asks for approval or confines its commands. */
  launch(rig: Rig, url: string): { command: string[]; env: Record<string, string> };
  translate(step: Step, cwd: string): ScriptedCall;
  /** The call that goes on waiting, if this result is of a command that has not ended. */
  waitFor?(result: string): ScriptedCall | undefined;
}

/** The longest that Codex waits for a command before it returns to the model. */
const CODEX_WAIT_MS = 30_000;

function ripgrep({ pattern, path, context }: Json): string {
  return `rg -n -C ${context} ${quote(pattern)} ${path}`;
}

export const AGENTS: Record<string, Agent> = {
  hearth: {
    launch: (rig, url) => ({
      command: [process.execPath, CLI, "run", "--yolo"],
      env: rig.env("hearth", { ANTHROPIC_BASE_URL: url }),
    }),
    translate: ({ tool, input }) => ({ tool, input }),
  },
  codex: {
    launch(rig, url) {
      const { command, env } = codex(rig, "codex", url);
      return { command: [...command, "--sandbox", "danger-full-access"], env };
    },
    translate({ tool, input, hunk }) {
      const run = (cmd: string) => ({ tool: "exec_command", input: { cmd, yield_time_ms: CODEX_WAIT_MS } });
      if (tool === "bash") return run(input.command);
      if (tool === "grep") return run(ripgrep(input));
      if (tool === "read_file") return run(`sed -n ${input.offset},${input.offset + input.limit - 1}p ${input.path}`);
      const lines = [...hunk.before.map((line) => `-${line}`), ...hunk.after.map((line) => `+${line}`)];
      const patch = ["*** Begin Patch", `*** Update File: ${input.path}`, "@@", ...lines, "*** End Patch"];
      return { tool: "apply_patch", rawInput: patch.join("\n") };
    },
    waitFor(result) {
      const [, id] = /^Process running with session ID (\d+)/m.exec(result) ?? [];
      return id && { tool: "write_stdin", input: { session_id: Number(id), yield_time_ms: CODEX_WAIT_MS } };
    },
  },
  pi: {
    launch: pi,
    translate({ tool, input }) {
      if (tool === "bash") return { tool, input };
      if (tool === "grep") return { tool: "bash", input: { command: ripgrep(input) } };
      if (tool === "read_file") return { tool: "read", input };
      const edits = [{ oldText: input.old_string, newText: input.new_string }];
      return { tool: "edit", input: { path: input.path, edits } };
    },
  },
  opencode: {
    launch: opencode,
    translate({ tool, input }, cwd) {
      if (tool === "bash") return { tool, input };
      const filePath = join(cwd, input.path);
      // Its grep shows no context.
      if (tool === "grep") return { tool, input: { pattern: input.pattern, path: filePath } };
      if (tool === "read_file") return { tool: "read", input: { filePath, offset: input.offset, limit: input.limit } };
      return { tool: "edit", input: { filePath, oldString: input.old_string, newString: input.new_string } };
    },
  },
};
