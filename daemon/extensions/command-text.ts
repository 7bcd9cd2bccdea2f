import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type Gather, MOST_GATHERED } from "../../protocol/content/gather.ts";
import { looksLikePath, mentionsIn, outsideCode } from "../../protocol/content/mentions.ts";
import { HearthError } from "../../protocol/errors.ts";

const LONGEST_PROMPT = 1_000_000;
const OWN_PLACEHOLDER = /\$(?:ARGUMENTS\b|(?<position>[1-9])(?!\d))/g;
const CLAUDE_PLACEHOLDER = /\$(?:ARGUMENTS\[(?<index>\d+)\]|ARGUMENTS\b|(?<position>[1-9](?!\d)|0(?![.,]?\d)))/g;
const COUNTS_FROM_ZERO = /\$(?:ARGUMENTS\[\d+\]|0(?![.,]?\d))/;
const WORD = /"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g;
const COMMAND = /^```![ \t]*\n([\s\S]*?)\n```|(?<![\w`])!`([^`\n]+)`/gm;

/** Hearth's own command is text alone. The others are written for Claude Code. */
export type Dialect = "own" | "claude" | "skill";

export interface Typed {
  argument: string;
  /** The arguments, if a shell has split them already. */
  words?: string[];
}

/** The prompt that a command's text stands for. `folders` are where its `@path`s may start, nearest first. */
export function promptOf(
  body: string,
  dialect: Dialect,
  typed: Typed,
  folders: readonly string[],
): { text: string; gather?: Gather } {
  const placeholder = dialect === "own" ? OWN_PLACEHOLDER : CLAUDE_PLACEHOLDER;
  // Claude Code's commands once counted from one, as Hearth's do, and only the text tells which kind a file is.
  const first = dialect === "skill" || (dialect === "claude" && COUNTS_FROM_ZERO.test(body)) ? 0 : 1;
  const fill = (text: string): string => filled(text, placeholder, first, typed);
  const text = body.match(placeholder) ? fill(body) : `${body}\n\n${typed.argument}`.trim();
  if (dialect === "own") return { text };

  // Both are found before the arguments go in, so that no argument adds one.
  const commands = [...body.matchAll(COMMAND)].map(([, block, inline]) => fill(block ?? inline ?? "").trim());
  const paths = mentionsIn(outsideCode(body)).flatMap((written) => {
    const names = written.map(fill).filter(Boolean);
    const found = names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isFile);
    return found ?? names.slice(-1).filter(looksLikePath);
  });
  const gather = [
    ...[...new Set(commands)].filter(Boolean).map((command) => ({ command })),
    ...[...new Set(paths)].map((path) => ({ path })),
  ];
  if (gather.length > MOST_GATHERED)
    throw new HearthError("LimitExceeded", `A command may run and attach only ${MOST_GATHERED} things in all.`);
  return gather.length > 0 ? { text, gather } : { text };
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** In one pass, so that an argument is never read as a placeholder. */
function filled(text: string, placeholder: RegExp, first: number, { argument, words: given }: Typed): string {
  const words = given ?? [...argument.matchAll(WORD)].map(([word, double, single]) => double ?? single ?? word);
  let length = text.length;
  return text.replace(placeholder, (...match) => {
    const { index, position }: Record<string, string | undefined> = match.at(-1);
    const value = index || position ? (words[index ? Number(index) : Number(position) - first] ?? "") : argument;
    length += value.length;
    if (length > LONGEST_PROMPT)
      throw new HearthError("LimitExceeded", "The command would make a prompt of over a million characters.");
    return value;
  });
}
