import * as z from "zod";
import type { Image, JsonObject, Level, ToolResult } from "../protocol/content/content.ts";
import type { Refuser, ToolDetails, ToolEffect } from "../protocol/content/tool-details.ts";
import type { Env } from "../protocol/environment.ts";
import { explainIssues } from "../protocol/json/validation.ts";
import type { Action } from "./action.ts";
import type { FileChange, FileView } from "./file-change.ts";
import type { Folder, Place } from "./folder.ts";
import type { Project } from "./project.ts";
import type { SeenFiles } from "./seen-files.ts";

/**
 * What every tool may know of the world. The values come from the client, never from the daemon's own process.
 * A tool that needs more names a wider host in its type, such as `CommandHost` or `GitHost`.
 */
export interface ToolHost {
  folder: Folder;
  /** For child processes. The model's keys are already left out. */
  env: Env;
  signal: AbortSignal;
  /** The call is a model's in a turn, so slips are mended and output is chosen for it. An op is taken exactly as given. */
  forModel?: true;
}

/** For tools that show the content of files. */
export interface ReadHost extends ToolHost {
  seen: SeenFiles;
  /** The text that the user's editor shows for a file, if that text differs from the disk. */
  unsavedText?(place: Place): Promise<string | undefined>;
}

export interface ProjectHost extends ToolHost {
  /** What is configured to run here. Each call reads the config files afresh. */
  project(): Project;
}

export type ToolContext<Host extends ToolHost = ToolHost> = Host & {
  /** The files as the earlier calls of this batch leave them. */
  files: FileView;
  /** How many characters the result may take. A tool cuts its own output to fit, and says how to get the rest. */
  budget: number;
  /** For an `execute` that meets something that the plan could not foresee. Throws a `ToolError` if refused. */
  authorize(action: Action): Promise<void>;
  /** For a `prepare` that runs programs on the way to a write. Throws a `ToolError` where nothing may be written. */
  requireWritable(tool: string, summary: string): void;
};

export interface ToolOutput {
  /** For the model. */
  text: string;
  /** For the screen: the result in a few words, such as "12 matches". */
  outcome?: string;
  /** For programs: the facts that `text` and `outcome` put into words. The runner adds the effect and the diff. */
  details?: ToolDetails;
  /** Defaults to true. */
  ok?: boolean;
  images?: Image[];
  /** From a tool that runs others: what they changed, how each ended, and the budget that their results shared. */
  diff?: string;
  calls?: ToolResult["calls"];
  budget?: number;
}

interface PlanBase {
  summary: string;
  /** Where this call needs another level than its tool's. */
  level?: Level;
  /** Facts that are known beforehand. The result has them even if the call is refused. */
  details?: ToolDetails;
  execute(): ToolOutput | Promise<ToolOutput>;
}

interface WriteEffect {
  /** The runner commits the changes before it calls `execute`, which then only reports. */
  changes: FileChange[];
  /** The formatters have seen these changes already. */
  isFormatted?: boolean;
  /** A check whose findings in this file do not stop the change set that the call is part of. */
  waives?: { check: string; place: Place };
}

/** A proof holds for this script in a new shell with this environment, and for no other way to run the command. */
export interface ProvedRun {
  script: string;
  env: Env;
}

interface CommandEffect {
  /** The shell command that `execute` runs. Absent where another program acts, such as an MCP server. */
  command?: string;
  /** What the command will do, shown as a diff is. An approval holds for this digest alone. */
  preview?: { text: string; digest: string };
  /** All that `execute` does is confined by the sandbox. */
  sandboxed?: boolean;
  /** Makes `execute` run the command in the way that was proved to only read. A plan without this is never proved. */
  runAs?(proved: ProvedRun): void;
  /** For a tool that stands for many: the name that rules know this call by, and all that a person must see. */
  askAs?: Pick<Action, "tool" | "tools" | "summary" | "consent">;
}

interface FetchEffect {
  /** What `execute` fetches. The summary must show the whole address. */
  url: URL;
  askAs?: CommandEffect["askAs"];
}

type EffectField = keyof (WriteEffect & CommandEffect & FetchEffect);
type Only<Effect> = Effect & { [Field in Exclude<EffectField, keyof Effect>]?: never };

/**
 * What a call would do. Making a plan has no side effect. A plan has the fields of one effect at most, since the gate
 * judges a call as one thing; a read has none.
 */
export type Plan = PlanBase & (Only<WriteEffect> | Only<CommandEffect> | Only<FetchEffect>);

/** `level` is the call's own: the plan's, or else the tool's. */
export function effectOf(plan: Plan, level: Level): ToolEffect {
  if (plan.changes) return "write";
  if (plan.url) return "fetch";
  return level === "read" ? "read" : "command";
}

interface ToolIdentity {
  name: string;
  /** The first sentence must stand alone, since lists show no more. */
  description: string;
  /** The permission that a call needs. */
  level: Level;
  /** No other call runs beside this tool's, whatever its level. */
  runsAlone?: true;
  /** A shorter name for `hearth batch`. */
  op?: string;
  /** The input's fields in the order of the colon form. The one that ends in `...` may hold colons. */
  args?: string[];
  /** To keep requests small, the model gets this tool only inside `batch`, and only beside the tool named here. */
  partOf?: string;
  /** In a batch, this tool does not run after a call that failed, unless that call was repeated and passed. */
  needsSuccess?: true;
  /**
   * Whether a call that has begun may be run again, as after a restart: the tool has no effect, or finds its earlier work in
   * the log. By default only a read may.
   */
  isRepeatable?: boolean;
}

export interface Tool<Host extends ToolHost = ToolHost> extends ToolIdentity {
  op: string;
  args: string[];
  /** The tool comes from a config file. */
  isCustom?: true;
  /** The op that this is another name for. Lists leave it out. */
  aliasOf?: string;
  inputSchema(): JsonObject;
  prepare(input: unknown, context: ToolContext<Host>): Plan | Promise<Plan>;
}

/** A failure that the caller can mend. Its message becomes the call's result. */
export class ToolError extends Error {}

/** A call that is turned down or given up. People are shown the `outcome`, and the model reads the advice after it too. */
export class Declined extends ToolError {
  constructor(
    readonly outcome: string,
    advice?: string,
    /** Where the user's set-up refused it, and no question was raised. */
    readonly by?: Refuser,
  ) {
    super(advice ? `${outcome} ${advice}` : outcome);
  }
}

interface ToolDefinition<Schema extends z.ZodType, Host extends ToolHost> extends ToolIdentity {
  /** Sessions keep the schema they started with, so a schema may gain optional fields but never lose or tighten one. */
  input: Schema;
  prepare(input: z.output<Schema>, context: ToolContext<Host>): Plan | Promise<Plan>;
}

export function defineTool<Schema extends z.ZodType, Host extends ToolHost = ToolHost>(
  definition: ToolDefinition<Schema, Host>,
): Tool<Host> {
  const { name, description, level, runsAlone, op = name, args = [], partOf, needsSuccess, input } = definition;
  let schema: JsonObject | undefined;
  return {
    name,
    description,
    level,
    runsAlone,
    op,
    args,
    partOf,
    needsSuccess,
    isRepeatable: definition.isRepeatable ?? level === "read",
    inputSchema() {
      schema ??= compactSchema(input);
      return schema;
    },
    prepare(raw, context) {
      const parsed = input.safeParse(raw);
      if (!parsed.success) {
        const keys = context.forModel && input instanceof z.ZodObject ? `. Valid keys: ${keysOf(input)}.` : "";
        throw new ToolError(`Invalid input for ${name}: ${explainIssues(parsed.error)}${keys}`);
      }
      return definition.prepare(parsed.data, context);
    },
  };
}

/** As in `path, edits[{old, new?}]`, where a question mark means optional. */
function keysOf({ shape }: z.ZodObject): string {
  const keys = Object.entries<z.ZodType>(shape).map(([key, field]) => {
    const item = field instanceof z.ZodArray ? field.element : undefined;
    const inner = item instanceof z.ZodObject ? `[{${keysOf(item)}}]` : "";
    return `${key}${field.safeParse(undefined).success ? "?" : ""}${inner}`;
  });
  return keys.join(", ") || "none";
}

/** JSON Schema without the parts that cost tokens in every request and tell the model nothing. */
function compactSchema(schema: z.ZodType): JsonObject {
  const { $schema: _dialect, ...compact } = z.toJSONSchema(schema, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    },
  });
  return compact;
}
