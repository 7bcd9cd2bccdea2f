// What follows `/until`, in the terminal and in an editor.
import type { Until } from "../../protocol/content/goal.ts";
import { UsageError } from "./command.ts";
import { goalOf } from "./goal-flags.ts";

export const UNTIL_USAGE =
  'Give the check, then the task: /until "npm test" fix the parser\n' +
  'Limits go first: /until --tries 5 --budget 2 --timeout 1h "npm test" fix it';

const LEADING_LIMIT = /^--(tries|budget|timeout)(?:=| +)(\S+) */;
/** Not `--timeout`, which many test runners have. */
const TRAILING_LIMIT = / +--(tries|budget)(?:=| +)([^\s"'`]+)$/;
const QUOTED = /^(["'`])(.*?)\1(?: +|$)/;

/** The check is the rest of the first line, or else what is in quotes. All after it is the task, which may be empty. */
export async function readUntil(argument: string): Promise<{ until: Until; task: string }> {
  const [first = "", ...below] = argument.trim().split("\n");
  const limits: Record<string, string> = {};
  const without = (limit: RegExp, text: string): string => {
    const [found, name = "", value = ""] = limit.exec(text) ?? [];
    if (found === undefined) return text;
    limits[name] = value;
    return without(limit, text.replace(limit, ""));
  };
  const line = without(TRAILING_LIMIT, without(LEADING_LIMIT, first.trim()));
  const [quoted, , command = line] = QUOTED.exec(line) ?? [];
  const after = quoted ? without(LEADING_LIMIT, line.slice(quoted.length)) : "";
  if (!command.trim() || command.startsWith("-")) throw new UsageError(UNTIL_USAGE);
  if (/^[-&|;<>]/.test(after))
    throw new UsageError(
      `"${after}" is neither a limit nor a task. If it belongs to the check, put all of that in backticks.`,
    );

  // Loaded here, since zod would slow every start of the terminal.
  const { Until: schema } = await import("../../protocol/content/goal.ts");
  const { data: until, error } = schema.safeParse(goalOf({ ...limits, until: command }));
  if (!until) throw new UsageError(error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n"));
  return { until, task: [after, ...below].join("\n").trim() };
}
