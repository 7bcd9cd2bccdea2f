import * as z from "zod";
import { ChangedFile } from "./goal.ts";

export const ReviewHunk = z
  .object({
    hunkId: z.string().describe("It stays the same while other hunks come and go."),
    oldStart: z.int().describe("The number of its first line, counted from 1."),
    newStart: z.int(),
    lines: z
      .array(z.string())
      .describe("Each after its sign: a space, `-` or `+`. A backslash starts a remark, as for a binary file."),
    isKept: z.boolean(),
  })
  .meta({ id: "ReviewHunk" });
export type ReviewHunk = z.infer<typeof ReviewHunk>;

export const ReviewFile = z
  .object({
    ...ChangedFile.shape,
    added: z.int(),
    removed: z.int(),
    hunks: z.array(ReviewHunk),
    note: z.string().optional().describe("Why it has no hunks, or what they do not show."),
  })
  .meta({ id: "ReviewFile" });
export type ReviewFile = z.infer<typeof ReviewFile>;

export const Review = z.object({
  cwd: z.string(),
  source: z
    .enum(["worktree", "journal", "landed"])
    .describe("What its worktree would land, what it wrote in a shared folder, or what it landed, which is read-only."),
  base: z.string().optional().describe("The branch that it is compared with."),
  files: z.array(ReviewFile),
  notes: z.array(z.string()).describe("What is left out, a sentence each."),
});
export type Review = z.infer<typeof Review>;

export const WorkSummary = z
  .object({
    sessionId: z.string(),
    branch: z.string().optional(),
    files: z.int().optional().describe("How many it has changed. Absent if that cannot be told."),
    overlaps: z
      .array(z.object({ sessionId: z.string(), path: z.string() }))
      .describe("Where another of the given sessions changes the same or the next lines."),
  })
  .meta({ id: "WorkSummary" });
export type WorkSummary = z.infer<typeof WorkSummary>;
