import { isAbsolute, relative } from "node:path";
import { PIECE } from "../command-template.ts";
import { contains } from "../folder.ts";
import { findShell, quote } from "../system-shell.ts";
import { ToolError } from "../tool.ts";
import type { CommandHost } from "./host.ts";
import { type CommandResult, runCommand } from "./run-command.ts";

/** Text, or a file by its absolute path. */
type Word = string | { path: string };
/** By placeholder. A list becomes as many words, so an empty one becomes none. */
export type Values = Record<string, Word | Word[]>;

export interface ConfiguredCommand {
  /** Shell text from a config file, with placeholders such as `{file}`. Braces around any other name are left alone. */
  command: string;
  values: Values;
  /** The folder to run in. Paths inside it are given relative to it. */
  root: string;
}

interface RunOptions {
  timeoutSeconds: number;
  /** How many characters of each stream to keep. */
  capacity: number;
  stdin?: string | Uint8Array;
  onOutput?(text: string): void;
}

/** The values reach the shell as its arguments, so it never reads them as code. */
export async function runConfigured(run: ConfiguredCommand & RunOptions, host: CommandHost): Promise<CommandResult> {
  const { root: cwd, timeoutSeconds, capacity, stdin, onOutput } = run;
  const { name, program, args } = findShell(host.env);
  const words: string[] = [];
  const script = fill(run, (word) => `"\${${words.push(word)}}"`);
  if (name === "PowerShell" && words.length > 0) throw new ToolError("A command with placeholders needs Git Bash.");
  const all = [...args, script, ...(words.length > 0 ? [name, ...words] : [])];
  return runCommand({ program, args: all, cwd, timeoutMs: timeoutSeconds * 1000, capacity, stdin, onOutput }, host);
}

/** The command as a person would type it to the same effect. */
export function showConfigured(command: ConfiguredCommand): string {
  return fill(command, quote);
}

function fill({ command, values, root }: ConfiguredCommand, write: (word: string) => string): string {
  return command.replace(PIECE, (piece: string, _quote, name: string | undefined, at: number) => {
    if (!name || !Object.hasOwn(values, name)) return piece;
    const before = command.slice(0, at);
    const mayBeOption = /(^|\s)$/.test(before) && !/\s--\s[^;&|\n]*$/.test(before);
    const textOf = (word: Word): string => {
      if (typeof word !== "string") return pathFrom(root, word.path);
      if (!mayBeOption || !/^-(?![\d.]+$)/.test(word)) return word;
      throw new ToolError(`${name} may not start with a dash, unless the command has -- before {${name}}.`);
    };
    return [values[name] ?? []].flat().map(textOf).map(write).join(" ");
  });
}

/** Programs take a leading `-` or `+` for an option, and `@` for a file of options. */
function pathFrom(root: string, path: string): string {
  const short = isAbsolute(path) && contains(root, path) ? relative(root, path) || "." : path;
  return short.replace(/^(?=[-+@])/, "./");
}
