import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync } from "node:fs";
import { messageOf } from "../../../protocol/errors.ts";
import { LEAST_BUDGET } from "../../../protocol/limits.ts";
import { oneLine } from "../../../protocol/text.ts";
import { ANY_NUMBER, defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { countFlag } from "../../args/count-flag.ts";
import { typedPath } from "../../args/typed-path.ts";
import { printable, printableLine } from "../../display/printable.ts";
import { styleFor } from "../../display/style.ts";
import type { Params, Result } from "../../sdk/index.ts";
import { print, printJson } from "../io/output.ts";
import { readStdinBytes } from "../io/stdin.ts";

type TypedOp = Params<"tools/batch">["ops"][number];

export const command = defineCommand({
  usage: "hearth batch OP...",
  details: [
    "Reads run in parallel. The writes between two commands are applied all or none. Any failure makes the exit code 1.",
    "",
    "  op:arg:arg       Such as read:PATH:OFFSET:LIMIT or grep:PATTERN:PATH:LIMIT",
    "  op:@FILE, op:@-  The op's input as JSON, from a file or stdin",
    "  cwd:PATH         Work in that folder",
    "  repo:PATH        Point the git ops at that repository",
    "  ops, help:OP     List the ops, or explain one",
  ].join("\n"),
  example: "hearth batch 'map:lib/' 'grep:parseDate:lib/:30' 'read:lib/date.ts:40:20'",
  flags: {
    json: { about: "Print a JSON array" },
    budget: { value: "N", about: "How many characters all results may take (default 100000)" },
  },
  words: [1, ANY_NUMBER],
  async run(words, flags) {
    const [folder = "cwd:.", another] = words.filter(isFolder);
    if (another) throw new UsageError("A batch has one folder, so give cwd: once.");
    const [repo, anotherRepo] = words.filter(isRepo);
    if (anotherRepo) throw new UsageError("A batch has one repository, so give repo: once.");
    const ops = words.filter((word) => !isFolder(word) && !isRepo(word));
    if (ops.length === 0) throw new UsageError("There is no op to run.");
    if (words.filter((word) => sourceOf(word) === "-").length > 1) throw new UsageError("Only one op can read stdin.");
    const params = {
      cwd: typedPath(folder.slice("cwd:".length)),
      ops: await Promise.all(ops.map(withInput)),
      repo: repo?.slice("repo:".length),
      budget: countFlag("budget", flags.budget, LEAST_BUDGET),
    };
    const { results } = await withHearth((hearth) => hearth.call("tools/batch", params));
    if (flags.json) printJson(results);
    else print(results.map(show).join("\n"));
    return results.every(({ ok }) => ok) ? EXIT.done : EXIT.failed;
  },
});

function isFolder(word: string): boolean {
  return word.startsWith("cwd:");
}

function isRepo(word: string): boolean {
  return word.startsWith("repo:");
}

function sourceOf(op: string): string | undefined {
  return /^[^:]+:@([^:]+)$/.exec(op)?.[1];
}

async function withInput(op: string): Promise<TypedOp> {
  const source = sourceOf(op);
  if (source === undefined) return { op };
  const asText = `For a path that starts with @, write ./@${source}; for a pattern, [@]${source}.`;
  if (existsSync(`@${source}`) && existsSync(source)) {
    throw new Error(
      `${op} could mean the path @${source} or the JSON in ${source}. Write ./@${source} or @./${source}.`,
    );
  }
  try {
    const bytes = source === "-" ? await readStdinBytes() : readFileSync(source);
    if (!isUtf8(bytes)) throw new Error("what it got is not UTF-8");
    const text = new TextDecoder().decode(bytes);
    return { op, input: isRawPatch(op, text) ? { patch: text } : JSON.parse(text) };
  } catch (error) {
    throw new Error(
      `Nothing was run: ${op} needs UTF-8 ${op.startsWith("apply_patch:") ? "JSON or a patch" : "JSON"} there (${messageOf(error)}). ${asText}`,
    );
  }
}

/** JSON input starts with a brace, and no patch does. */
function isRawPatch(op: string, text: string): boolean {
  return op.startsWith("apply_patch:") && !text.trimStart().startsWith("{");
}

function show({ op, ok, text }: Result<"tools/batch">["results"][number]): string {
  const style = styleFor(process.stdout);
  const header = style.bold(`--- ${printableLine(oneLine(op, 200))} ---`);
  return `${header} ${ok ? style.green("ok") : style.red("failed")}\n${printable(text).trimEnd()}`;
}
