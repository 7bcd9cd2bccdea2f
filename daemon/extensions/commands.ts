import { join } from "node:path";
import * as z from "zod";
import { HearthError } from "../../protocol/errors.ts";
import type { MarkdownCommand } from "../../protocol/settings/markdown-command.ts";
import { BUILT_IN_COMMANDS, isYielding, splitSlashCommand } from "../../protocol/settings/slash-commands.ts";
import { oneLine } from "../../protocol/text.ts";
import { entriesOf, type Found, findMarkdown, type Where } from "./markdown-files.ts";

const LONGEST_PROMPT = 1_000_000;
const PLACEHOLDER = /\$(?:ARGUMENTS\b|([1-9])(?!\d))/g;
const WORD = /"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g;

const Fields = z.object({ description: z.string().optional(), "argument-hint": z.string().optional() });
type Commands = Found<z.infer<typeof Fields>>;

/** `git/tidy.md` is `/git:tidy`. */
function filesAt(path: string, entry: string): { name: string; path: string }[] {
  const inner = entriesOf(path).map((file) => ({ name: `${entry}:${file}`, path: join(path, file) }));
  return [{ name: entry, path }, ...inner]
    .filter(({ name }) => name.endsWith(".md"))
    .map((file) => ({ ...file, name: file.name.slice(0, -".md".length).normalize() }));
}

async function findCommands(where: Where): Promise<Commands> {
  const kind = { folder: "commands", parents: [".hearth", ".claude"], filesAt, fields: Fields };
  const { files, problems } = await findMarkdown(kind, where);
  const usable = files.filter((file) => {
    const fault = faultOf(file);
    if (fault) problems.push({ name: file.name, text: `Left out ${file.path}: ${fault}` });
    return !fault;
  });
  return { files: usable, problems };
}

function faultOf({ name, body }: Commands["files"][number]): string | undefined {
  if (isBuiltIn(name)) return `/${name} is built in. Rename the file`;
  if (splitSlashCommand(`/${name}`)?.name !== name) return "a command's name has only Latin letters, digits, _ and -";
  return body ? undefined : "it has no text";
}

function isBuiltIn(name: string): boolean {
  return BUILT_IN_COMMANDS.some((builtIn) => builtIn === name);
}

export async function listCommands(where: Where): Promise<{ commands: MarkdownCommand[]; problems: string[] }> {
  const { files, problems } = await findCommands(where);
  const commands = files.map(({ name, path, fields, body }) => ({
    name,
    path,
    description: oneLine(fields.description || body.replace(/^#+/, "").split("\n", 1).join(), 200),
    argumentHint: fields["argument-hint"] && oneLine(fields["argument-hint"], 60),
  }));
  return { commands, problems: problems.map(({ text }) => text) };
}

/** The prompt that a typed line stands for. It is text alone: nothing in it is run or attached. */
export async function expandCommand(line: string, where: Where, words?: string[]): Promise<string> {
  const typed = splitSlashCommand(line.trim());
  if (!typed) return line;
  const { name, argument } = typed;
  if (isBuiltIn(name)) throw onlyInteractive(name);
  const { files, problems } = await findCommands(where);
  const command = files.find((file) => file.name === name);
  if (command) return fill(command.body, argument, words);
  const problem = problems.find((each) => each.name === name);
  if (problem) throw new HearthError("BadConfig", problem.text);
  if (isYielding(name)) throw onlyInteractive(name);
  throw new HearthError("NotFound", `There is no command /${name}. /help lists them.`);
}

function onlyInteractive(name: string): HearthError {
  return new HearthError("InvalidParams", `/${name} works only in the interactive session.`);
}

/** In one pass, so that an argument is never read as a placeholder. */
function fill(body: string, argument: string, given?: string[]): string {
  if (!body.match(PLACEHOLDER)) return `${body}\n\n${argument}`.trim();
  const words = given ?? [...argument.matchAll(WORD)].map(([word, double, single]) => double ?? single ?? word);
  let length = body.length;
  return body.replace(PLACEHOLDER, (_whole, position: string | undefined) => {
    const value = position ? (words[Number(position) - 1] ?? "") : argument;
    length += value.length;
    if (length > LONGEST_PROMPT)
      throw new HearthError("LimitExceeded", "The command would make a prompt of over a million characters.");
    return value;
  });
}
