import * as z from "zod";
import { JsonObject, Level } from "../protocol/content/content.ts";
import { McpServers } from "../protocol/settings/mcp-server.ts";
import { misplacedPlaceholder } from "./command-template.ts";

const nameOf = (pattern: RegExp, rule: string) => z.string().max(64).regex(pattern, rule);
const Name = nameOf(/^[a-z][\w-]*$/i, "a name starts with a letter and has only letters, digits, _ and -");
const command = z.string().min(1).max(20_000);
const timeoutSeconds = (usual: number) => z.number().positive().max(3600).default(usual);
const description = z.string().max(300).optional();

function checkPlaceholders(command: string, names: string[], context: z.RefinementCtx): void {
  const name = misplacedPlaceholder(command, names);
  const message = `{${name}} stands inside quotes. Write it outside them, and Hearth keeps its value as one word`;
  if (name) context.addIssue({ code: "custom", path: ["command"], message });
}

const onFiles = {
  /** One pattern or several; always a list once parsed. */
  glob: z.union([z.string().min(1), z.array(z.string().min(1)).min(1)]).transform((glob) => [glob].flat()),
  command,
  timeoutSeconds: timeoutSeconds(30),
};
const checkFilePlaceholder = ({ command }: { command: string }, context: z.RefinementCtx): void =>
  checkPlaceholders(command, ["file"], context);

const Validator = z
  .strictObject({ ...onFiles, warn: z.boolean().default(false), persistent: z.boolean().optional() })
  .superRefine(checkFilePlaceholder)
  .refine(({ persistent, command }) => !(persistent && command.includes("{file}")), {
    path: ["command"],
    message: "a persistent validator is told of files on its stdin, so leave {file} out",
  });
const Formatter = z.strictObject(onFiles).superRefine(checkFilePlaceholder);
const Notifier = z.strictObject({ command, on: z.enum(["calls", "alerts"]).optional() });
const Hook = z.strictObject({
  on: z.enum([
    "beforeTool",
    "afterTool",
    "turnEnd",
    "inputNeeded",
    "sessionStart",
    "prompt",
    "stop",
    "agentStart",
    "agentStop",
    "beforeCompact",
  ]),
  tools: z.array(z.string().min(1)).min(1).optional(),
  command,
  timeoutSeconds: timeoutSeconds(30),
});

const patterns = z.array(z.string().min(1)).default([]);
const LanguageServer = z.strictObject({
  /** A program and its arguments. No shell reads them. */
  command: z.array(command).min(1),
  /** From a file name's ending to the protocol's name for its language. */
  extensions: z.record(nameOf(/^\.[\w+-]+$/, "an extension is a dot and letters, such as .rb"), z.string().min(1)),
  imports: patterns,
  restartOn: patterns,
  passEnv: patterns,
  options: JsonObject.optional(),
  settings: JsonObject.optional(),
  install: description,
  timeoutSeconds: timeoutSeconds(120),
  waitSeconds: timeoutSeconds(2),
});
export type LanguageServerEntry = z.infer<typeof LanguageServer>;

const ArgumentType = z.enum(["string", "path", "integer", "number", "boolean"]);
const Argument = z.preprocess(
  (given) => (typeof given === "string" ? { type: given } : given),
  z.strictObject({
    type: ArgumentType,
    description,
    default: z.union([z.string(), z.number(), z.boolean()]).optional(),
    optional: z.boolean().optional(),
  }),
);
/** In the order of the colon form. */
const args = z.record(Name, Argument).default({});

const CustomOp = z
  .strictObject({ description, command, args, level: Level.default("exec"), timeoutSeconds: timeoutSeconds(120) })
  .superRefine(({ command, args }, context) => checkPlaceholders(command, Object.keys(args), context));

const Step = z.union([z.string().min(1), z.strictObject({ tool: z.string(), input: JsonObject.default({}) })]);
const Alias = z.preprocess(
  (given) => (Array.isArray(given) ? { ops: given } : given),
  z.strictObject({ description, args, ops: z.array(Step).min(1) }),
);

const CommandLists = z.object({
  validators: z.record(Name, Validator).default({}),
  formatters: z.record(Name, Formatter).default({}),
  notifiers: z.record(Name, Notifier).default({}),
  ops: z.record(Name, CustomOp).default({}),
  aliases: z.record(Name, Alias).default({}),
  hooks: z.record(Name, Hook).default({}),
  mcpServers: McpServers.default({}),
  languageServers: z.record(Name, LanguageServer).default({}),
});
/** These have no defaults, which would change what earlier trust is bound to. */
const LoneCommands = z.object({ check: command.optional(), worktreeSetup: command.optional() });

/** The part of a config file that runs things. `docs/guides/projects.md` explains it. */
export const ProjectCommands = CommandLists.extend(LoneCommands.shape);
export type ProjectCommands = z.infer<typeof ProjectCommands>;
export const COMMAND_KINDS = CommandLists.keyof().options;
export type CommandKind = (typeof COMMAND_KINDS)[number];
export const LONE_COMMANDS = LoneCommands.keyof().options;
export type LoneCommand = (typeof LONE_COMMANDS)[number];

/** An entry with its name, and the path of the config file that it came from. */
export type Configured<Kind extends CommandKind> = ProjectCommands[Kind][string] & {
  name: string;
  source: string;
  /** Where a hook runs that comes from above the project's `root`, or from another checkout. */
  folder?: string;
  /** It stands in a file of the user's own that another tool keeps. */
  isUsers?: boolean;
  /** Set on a hook from Claude Code's settings, which is selected, fed and understood in that tool's way. */
  claude?: { event: string; matcher: string; only?: string[]; isAsync?: boolean; projectFolder?: string };
};
export type ConfiguredLists = { [Kind in CommandKind]: Configured<Kind>[] };

/** The inherited lists hold what is in force: the user's entries, and the project's if it is trusted. */
export interface Project extends ConfiguredLists {
  /** Where commands run and globs start: the folder of `.hearth.json`, or else the repository's root. */
  root: string;
  isTrusted: boolean;
  /** The project's entries, and other tools' servers, that wait for trust. */
  heldBack: ConfiguredLists;
  /** A sentence for each thing in other tools' settings that is not used, with the reason. */
  unused: string[];
  /** The command that is in force, its file, and whether one of the project's waits for trust. */
  lone: Record<LoneCommand, { command?: string; source?: string; isHeldBack: boolean }>;
  /** Why something is not in force, with the way out: trust is missing or suspended, or a file has become invalid. */
  whyHeldBack?: string;
  /** A config file is invalid, so nobody knows what it was meant to run. */
  hasInvalidFile: boolean;
  /** Why a hook that could block a call cannot be loaded, with the way out. No turn starts while it is set. */
  whyUnguarded?: string;
}
