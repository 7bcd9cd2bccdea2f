// The forge ops. Only their inputs load with the daemon; their work, and a forge's library, load on first use.

import * as z from "zod";
import { withoutLogin } from "../../protocol/text.ts";
import { defineTool, type Plan, type Tool, type ToolContext, type ToolOutput } from "../tool.ts";
import type { ForgeHost } from "./repository/host.ts";
import type { Repository } from "./repository/repository.ts";

type Context = ToolContext<ForgeHost>;

const repo = z.string().min(1).optional().describe("A folder, owner/name, host/owner/name or a URL.");
const number = z.int().positive();
const word = z.string().trim().min(1).max(300);
const id = z.preprocess((given) => (typeof given === "number" ? String(given) : given), word);
const title = z.string().trim().min(1).max(255).regex(/^.*$/, "a title is one line");
const body = z.string().max(65_000);
const said = body.regex(/\S/, "it is empty");
const limit = z.int().min(1).max(200).optional();
const ci = { ref: word.optional().describe("By default the branch that is checked out."), run: id.optional() };

interface Op<Shape extends z.ZodRawShape> {
  op: string;
  args: string[];
  description: string;
  fields: Shape;
}
type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

function define<Shape extends z.ZodRawShape>(
  level: "read" | "exec",
  { op, args, description, fields }: Op<Shape>,
  prepare: (open: () => Promise<Repository>, input: Input<Shape>, context: Context) => Plan | Promise<Plan>,
): Tool<ForgeHost> {
  return defineTool({
    ...{ name: op.replaceAll("-", "_"), op, args, description, level },
    ...(level === "exec" && { needsSuccess: true }),
    input: z.strictObject({ ...fields, repo }),
    prepare(given, context: Context) {
      const input = given as Input<Shape> & { repo?: string };
      const open = async () => (await import("./repository/repository.ts")).openRepository(context, input.repo);
      return prepare(open, input, context);
    },
  });
}

function report<Shape extends z.ZodRawShape>(
  op: Op<Shape>,
  load: () => Promise<(repository: Repository, input: Input<Shape>, budget: number) => Promise<ToolOutput>>,
): Tool<ForgeHost> {
  return define("read", op, (open, input, { budget }) => ({
    summary: withoutLogin([op.op, ...Object.values(input).filter((value) => value !== undefined)].join(" ")),
    execute: async () => (await load())(await open(), input, budget),
  }));
}

function act<Shape extends z.ZodRawShape>(
  op: Op<Shape>,
  load: () => Promise<(repository: Repository, input: Input<Shape>, host: ForgeHost) => Plan | Promise<Plan>>,
): Tool<ForgeHost> {
  return define("exec", op, async (open, input, context) => (await load())(await open(), input, context));
}

export const FORGE_REPORTS = [
  report(
    {
      op: "pr",
      args: ["number"],
      description: "Show a pull request with its checks, reviews and unresolved threads, by default this branch's.",
      fields: { number: number.optional() },
    },
    async () => (await import("./reports/pr.ts")).pr,
  ),
  report(
    {
      op: "prs",
      args: ["limit"],
      description: "List the open pull requests, those that need you first.",
      fields: { limit },
    },
    async () => (await import("./reports/boards.ts")).prs,
  ),
  report(
    {
      op: "ci",
      args: ["ref"],
      description: "Say whether a branch, a commit or a run is green, with its jobs.",
      fields: ci,
    },
    async () => (await import("./reports/ci.ts")).ci,
  ),
  report(
    {
      op: "ci-job",
      args: ["id"],
      description: "Show the failing step of a job or a check run, and its lines.",
      fields: { id, whole: z.boolean().optional().describe("Not only the lines that tell of a failure.") },
    },
    async () => (await import("./reports/ci.ts")).ciJob,
  ),
  report(
    {
      op: "issue",
      args: ["number"],
      description: "Show an issue with its comments and linked pull requests.",
      fields: { number },
    },
    async () => (await import("./reports/issue.ts")).issue,
  ),
  report(
    {
      op: "issues",
      args: ["label..."],
      description: "List the open issues, those that need you first.",
      fields: { label: word.optional(), limit },
    },
    async () => (await import("./reports/boards.ts")).issues,
  ),
  report(
    { op: "labels", args: [], description: "List the labels, each with its number of open issues.", fields: {} },
    async () => (await import("./reports/boards.ts")).labels,
  ),
  define(
    "read",
    {
      op: "api",
      args: ["path..."],
      description: "Send a GET request to the forge's API. {repo} in the path stands for this repository.",
      fields: { path: z.string().min(1).max(2000) },
    },
    async (open, input, { budget }) => ({
      ...(await import("./reports/api.ts")).api(await open(), input, budget),
      level: "exec",
    }),
  ),
];

const draft = z.boolean().optional();

export const FORGE_ACTS = [
  act(
    {
      op: "pr-create",
      args: ["title..."],
      description: "Open a pull request from a branch that has been pushed.",
      fields: { title, body: body.optional(), branch: word.optional(), base: word.optional(), draft },
    },
    async () => (await import("./acts/pulls.ts")).prCreate,
  ),
  act(
    {
      op: "pr-edit",
      args: ["number", "title..."],
      description: "Change a pull request.",
      fields: {
        number: number.optional(),
        title: title.optional(),
        body: body.optional(),
        base: word.optional(),
        draft,
        state: z.enum(["open", "closed"]).optional(),
      },
    },
    async () => (await import("./acts/pulls.ts")).prEdit,
  ),
  act(
    {
      op: "pr-merge",
      args: ["number", "method"],
      description: "Merge a pull request that is green, and against which no review stands.",
      fields: {
        number: number.optional(),
        method: z.enum(["merge", "squash", "rebase"]).optional(),
        head: z
          .string()
          .regex(/^[\da-f]{7,64}$/, "give a commit's id")
          .optional()
          .describe("Merge this commit or nothing."),
        waive_checks: z.boolean().optional().describe("Although the checks are not green, or there are none."),
      },
    },
    async () => (await import("./acts/merge.ts")).prMerge,
  ),
  act(
    {
      op: "pr-thread",
      args: ["number", "thread", "body..."],
      description: "Reply to a review's thread, or resolve it, or both.",
      fields: { number: number.optional(), thread: id, body: said.optional(), resolve: z.boolean().optional() },
    },
    async () => (await import("./acts/remarks.ts")).prThread,
  ),
  act(
    {
      op: "issue-create",
      args: ["title..."],
      description: "Open an issue.",
      fields: { title, body: body.optional(), labels: z.array(word).max(50).optional() },
    },
    async () => (await import("./acts/remarks.ts")).issueCreate,
  ),
  act(
    {
      op: "issue-comment",
      args: ["number", "body..."],
      description: "Comment on an issue or a pull request.",
      fields: {
        number,
        body: said,
        pr: z.boolean().optional().describe("It is a pull request. GitLab numbers those apart."),
      },
    },
    async () => (await import("./acts/remarks.ts")).issueComment,
  ),
  act(
    {
      op: "ci-rerun",
      args: ["ref"],
      description: "Run the failed jobs of a branch, a commit or a run again.",
      fields: ci,
    },
    async () => (await import("./acts/rerun.ts")).ciRerun,
  ),
];
