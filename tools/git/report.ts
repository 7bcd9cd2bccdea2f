import * as z from "zod";
import { head } from "../../protocol/text.ts";
import { linesWithin, NOTE_ROOM } from "../budget.ts";
import { LONGEST_LINE } from "../files/page.ts";
import { defineTool, type Tool, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, RepoField } from "./repository/checkout.ts";

export const ReportInput = z.strictObject({
  rev: z.string().min(1).optional(),
  path: z.string().min(1).optional(),
  offset: z.int().min(1).optional(),
  limit: z.int().min(1).optional(),
  repo: RepoField,
});
type Field = "rev" | "path" | "offset" | "limit";
/** `name` is git's for `path`. */
export type Question = Omit<z.infer<typeof ReportInput>, "path" | "repo"> & { name?: string };

interface Report {
  op: string;
  description: string;
  args: Field[];
  answer(checkout: Checkout, question: Question, context: ToolContext<GitHost>): Promise<ToolOutput>;
}

/** A read-only git op. */
export function defineReport({ op, description, args, answer }: Report): Tool<GitHost> {
  const fields: Partial<Record<Field, true>> = Object.fromEntries(args.map((field) => [field, true]));
  return defineTool({
    name: `git_${op}`,
    op: `git-${op}`,
    description,
    args,
    level: "read",
    input: ReportInput.pick({ ...(fields as Record<Field, true>), repo: true }),
    prepare({ repo, path, ...question }, context: ToolContext<GitHost>) {
      const checkout = Checkout.at(context, repo);
      const name = path === undefined ? undefined : checkout.nameOf(path);
      return {
        summary: ["git", op, question.rev, path, repo && `in ${repo}`].filter(Boolean).join(" "),
        execute: () => answer(checkout, { ...question, name }, context),
      };
    },
  });
}

/** The lines from `offset` on that fit, and how to go on. */
export function pageOf(
  lines: string[],
  { offset = 1, limit }: Question,
  budget: number,
  goOn?: (last: number) => string,
): string {
  if (offset > lines.length) throw new ToolError(`Offset ${offset} is past the end, which is line ${lines.length}.`);
  const longest = limit === 1 ? budget - 2 * NOTE_ROOM : Math.min(LONGEST_LINE, budget - NOTE_ROOM - 100);
  const wanted = lines
    .slice(offset - 1, offset - 1 + Math.min(limit ?? budget, budget))
    .map((line) =>
      line.length > longest ? `${head(line, longest)}… [${line.length - longest} more characters]` : line,
    );
  const shown = wanted.slice(0, Math.max(1, linesWithin(wanted, budget).length));
  const last = offset + shown.length - 1;
  const note = goOn?.(last) ?? `Lines ${offset}-${last} of ${lines.length}. Continue with offset=${last + 1}.`;
  if (last < lines.length) shown.push(`[${note}]`);
  return shown.join("\n");
}

export function withheldNote(count: number): string[] {
  return count > 0 ? [`[Left out, as denied or outside the working folder: ${count}.]`] : [];
}
