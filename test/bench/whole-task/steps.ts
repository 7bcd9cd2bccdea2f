// A recorded task as steps that belong to no agent, each with the evidence that it was done.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Json } from "../../support/script.ts";
import type { Task } from "../tasks/replay.ts";

const BYTES_A_TOKEN = 4;
/** What a model spends on a call besides its arguments. */
const TOKENS_A_CALL = 20;

export interface Step {
  tool: "read_file" | "grep" | "edit_file" | "bash";
  input: Json;
  /** The recorded call's size. Every agent's translation takes as long to stream. */
  tokens: number;
  /** Text that the result of a read or a search must hold. */
  evidence?: string;
  /** An edit as whole lines, which a patch needs. */
  hunk?: { before: string[]; after: string[] };
}

export function tokensOf(text: string): number {
  return Math.ceil(text.length / BYTES_A_TOKEN);
}

/** Plays the task in memory on the untouched project in `cwd`. `edited` is what each changed file must end as. */
export function stepsOf(task: Task, cwd: string): { rounds: Step[][]; edited: Map<string, string> } {
  const edited = new Map<string, string>();
  const textOf = (path: string) => edited.get(path) ?? readFileSync(join(cwd, path), "utf8");
  const stepOf = ({ tool, input }: { tool: string; input: Json }): Step => {
    const step = { input, tokens: TOKENS_A_CALL + tokensOf(JSON.stringify(input)) };
    switch (tool) {
      case "bash":
        return { ...step, tool };
      case "read_file": {
        const lines = textOf(input.path)
          .split("\n")
          .slice(input.offset - 1, input.offset - 1 + input.limit);
        return { ...step, tool, evidence: lines.reduce((a, b) => (b.length > a.length ? b : a)).trim() };
      }
      case "grep": {
        // The search led to the next edit, so it must find a line of that file.
        const later = task.rounds.flatMap(({ calls }) => calls);
        const edit: Json = later
          .slice(later.findIndex((call) => call.input === input))
          .find((call) => call.tool === "edit_file");
        const found = textOf(edit.input.path)
          .split("\n")
          .find((line) => new RegExp(input.pattern).test(line));
        return { ...step, tool, evidence: found.trim() };
      }
      case "edit_file": {
        const text = textOf(input.path);
        const at = text.indexOf(input.old_string);
        if (at < 0) throw new Error(`${input.path} does not hold "${input.old_string}".`);
        const change = (part: string) => part.replace(input.old_string, () => input.new_string);
        const lines = text.slice(text.lastIndexOf("\n", at) + 1, text.indexOf("\n", at + input.old_string.length));
        edited.set(input.path, change(text));
        return { ...step, tool, hunk: { before: lines.split("\n"), after: change(lines).split("\n") } };
      }
      default:
        throw new Error(`A call of ${tool} has no translation for the other agents.`);
    }
  };
  return { rounds: task.rounds.map(({ calls }) => calls.map(stepOf)), edited };
}
