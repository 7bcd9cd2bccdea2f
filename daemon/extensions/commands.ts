import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Gather } from "../../protocol/content/gather.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { MarkdownCommand } from "../../protocol/settings/markdown-command.ts";
import { BUILT_IN_COMMANDS, isYielding, splitSlashCommand } from "../../protocol/settings/slash-commands.ts";
import { oneLine } from "../../protocol/text.ts";
import { projectFolders } from "../config/files/project.ts";
import { type Dialect, promptOf } from "./command-text.ts";
import { entriesOf, type Found, findMarkdown, unusedFields, type Where } from "./markdown-files.ts";
import { findSkills } from "./skills.ts";

const Fields = z.looseObject({ description: z.string().optional(), "argument-hint": z.string().optional() });

type Command = Found<z.infer<typeof Fields>>["files"][number] & { dialect: Dialect };
type Commands = { files: Command[]; problems: Found<unknown>["problems"] };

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
  const isOwn = (folder: string): boolean =>
    !where.settings.otherTools || dirname(folder) === where.home || basename(dirname(folder)) === ".hearth";
  return { files: usable.map((file) => ({ ...file, dialect: isOwn(file.folder) ? "own" : "claude" })), problems };
}

/** A skill is a command too, unless a command has its name. */
async function withSkills(where: Where): Promise<Commands> {
  const [{ files, problems }, skills] = await Promise.all([findCommands(where), findSkills(where)]);
  for (const skill of skills.files.filter(({ isCommand }) => isCommand)) {
    const name = [skill.fields.name?.normalize(), skill.name].find((each) => each && isName(each)) ?? skill.name;
    const taken = files.find((file) => file.name === name);
    const fault = taken ? `${taken.path} has its name` : faultOf({ ...skill, name });
    if (!fault) files.push({ ...skill, name, dialect: "skill" });
    else if (skill.told === "nothing") problems.push({ name, text: `Left out ${skill.path}: ${fault}` });
  }
  return { files, problems };
}

/** What Claude Code's commands say that has no effect here. */
export async function unusedInCommands(where: Where): Promise<string[]> {
  return (await findCommands(where)).files.filter(({ dialect }) => dialect === "claude").flatMap(unusedFields);
}

function isName(name: string): boolean {
  return splitSlashCommand(`/${name}`)?.name === name;
}

function faultOf({ name, body }: Pick<Command, "name" | "body">): string | undefined {
  if (isBuiltIn(name)) return `/${name} is built in. Rename the file`;
  if (!isName(name)) return "a command's name has only Latin letters, digits, _ and -";
  return body ? undefined : "it has no text";
}

function isBuiltIn(name: string): boolean {
  return BUILT_IN_COMMANDS.some((builtIn) => builtIn === name);
}

export async function listCommands(where: Where): Promise<{ commands: MarkdownCommand[]; problems: string[] }> {
  const { files, problems } = await withSkills(where);
  const commands = files.map(({ name, path, fields, body }) => ({
    name,
    path,
    description: oneLine(fields.description || body.replace(/^#+/, "").split("\n", 1).join(), 200),
    argumentHint: fields["argument-hint"] && oneLine(fields["argument-hint"], 60),
  }));
  return { commands, problems: problems.map(({ text }) => text) };
}

/** The prompt that a typed line stands for. Nothing is run or read here: `gather` is for the turn to do. */
export async function expandCommand(
  line: string,
  where: Where,
  words?: string[],
): Promise<{ text: string; gather?: Gather }> {
  const typed = splitSlashCommand(line.trim());
  if (!typed) return { text: line };
  const { name, argument } = typed;
  if (isBuiltIn(name)) throw onlyInteractive(name);
  const { files, problems } = await withSkills(where);
  const command = files.find((file) => file.name === name);
  if (command) return promptOf(textOf(command), command.dialect, { argument, words }, projectFolders(where.cwd));
  const problem = problems.find((each) => each.name === name);
  if (problem) throw new HearthError("BadConfig", problem.text);
  if (isYielding(name)) throw onlyInteractive(name);
  throw new HearthError("NotFound", `There is no command /${name}. /help lists them.`);
}

function textOf({ path, body, dialect }: Command): string {
  if (dialect !== "skill") return body;
  const folder = dirname(path);
  return `${body.replace(/\$\{CLAUDE_SKILL_DIR\}/g, () => folder)}\n\n(Paths in this skill start from ${folder}.)`;
}

function onlyInteractive(name: string): HearthError {
  return new HearthError("InvalidParams", `/${name} works only in the interactive session.`);
}
