import * as z from "zod";
import { defineTool, type Tool, type ToolContext } from "../tool.ts";
import { gitBlame } from "./blame.ts";
import { gitConflicts } from "./conflicts.ts";
import { gitDiff } from "./diff.ts";
import { gitLog } from "./log.ts";
import { ReportInput } from "./report.ts";
import type { GitHost } from "./repository/access.ts";
import { gitStatus } from "./status.ts";
import { gitWorktreeAdd } from "./worktree-add.ts";
import { worktreeFiles } from "./worktree-files.ts";
import { gitWorktrees } from "./worktrees.ts";

const REPORTS = {
  status: gitStatus,
  diff: gitDiff,
  log: gitLog,
  blame: gitBlame,
  conflicts: gitConflicts,
  worktrees: gitWorktrees,
};

/** The ops that the model does not get as tools of their own. */
export const GIT_OPS: Tool<GitHost>[] = [...Object.values(REPORTS), gitWorktreeAdd, worktreeFiles];

/** The read-only ops as one tool, which keeps requests small. */
export const git = defineTool({
  name: "git",
  args: ["op"],
  description:
    "Read git. rev: a commit or A..B; for diff (default: all uncommitted) also staged, or A^! for one commit.",
  level: "read",
  input: z.strictObject({
    op: z.enum(Object.keys(REPORTS) as (keyof typeof REPORTS)[]),
    ...ReportInput.shape,
  }),
  prepare: ({ op, ...input }, context: ToolContext<GitHost>) => REPORTS[op].prepare(input, context),
});
