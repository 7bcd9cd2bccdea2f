import * as z from "zod";

/** What a call does to the world. `command` also stands for any other act that no change set describes. */
export const ToolEffect = z.enum(["read", "write", "command", "fetch"]);
export type ToolEffect = z.infer<typeof ToolEffect>;

/** What can refuse a call with no question. `rule` also stands for `denyPaths`. */
export const Refuser = z.enum(["rule", "hook"]);
export type Refuser = z.infer<typeof Refuser>;

const count = z.int().nonnegative();

const ChangedFile = z.object({
  path: z.string().describe("Relative inside the working folder, absolute outside."),
  change: z.enum(["created", "modified", "deleted"]),
  added: count,
  removed: count,
});

export const DiffStats = z.object({
  added: count.describe("Lines, in all files."),
  removed: count,
  fileCount: count,
  files: z.array(ChangedFile).describe("The first 100."),
});
export type DiffStats = z.infer<typeof DiffStats>;

const Counts = z
  .object({
    files: count,
    entries: count,
    lines: count,
    pages: count,
    cells: count,
    characters: count,
    bytes: count,
    matches: count,
    replacements: count,
    symbols: count,
    problems: count,
    commits: count,
    worktrees: count,
    tools: count,
    passed: count,
    failed: count,
    skipped: count,
  })
  .partial();

/** The facts of a result, for programs. The model is sent none of them. Each tool fills the fields that apply. */
export const ToolDetails = z
  .object({
    effect: ToolEffect.describe("What the call did, or would have done had it been allowed."),
    denied: z
      .object({ tool: z.string(), by: Refuser })
      .describe("A deny rule, `denyPaths` or a hook refused the call."),
    diff: DiffStats.describe("The size of the change. Its text is the result's `diff`."),
    diffRange: z
      .object({ start: count, end: count })
      .describe("For a call of a batch, its part of the batch's `diff`, in UTF-16 units."),
    ending: z.enum(["exited", "killed", "timeout", "cancelled"]).describe("How a command ended."),
    outputLines: count.describe("How many lines of a command's text are its output. The rest are notes to the model."),
    exitCode: z.int(),
    signal: z.string().describe("The signal that killed the command."),
    failedStage: z
      .object({ command: z.string(), exitCode: z.int() })
      .describe("In the pipeline that ends a model's command, the first stage that failed before the last."),
    inShell: z.literal(true).describe("The command was meant for the shell that the session keeps."),
    job: z.object({ id: z.int(), isRunning: z.boolean() }),
    counts: Counts.describe("What was found, shown, changed or checked."),
    hasMore: z.boolean().describe("The text leaves out some of what was found."),
    checks: z
      .array(z.object({ name: z.string(), status: z.enum(["ok", "finding", "skipped"]) }))
      .describe("What checks and formatters said of a write: each pair of name and status, once."),
    links: z.array(z.object({ url: z.string(), title: z.string().optional() })),
    commit: z.string().describe("The id of the commit that was made or pushed."),
    branch: z.string(),
  })
  .partial()
  .meta({ id: "ToolDetails" });
export type ToolDetails = z.infer<typeof ToolDetails>;
