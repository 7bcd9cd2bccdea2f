import * as z from "zod";
import { oneLine, plural } from "../../protocol/text.ts";
import type { CommandOutput } from "../shell/bash.ts";
import { headed } from "../shell/bash.ts";
import { defineTool, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { previewCommit } from "./commit-preview.ts";
import { GitCommand, remarksIn } from "./git-command.ts";
import { commitLines } from "./log.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, literal, RepoField } from "./repository/checkout.ts";
import { PLAIN_DIFF } from "./repository/read-git.ts";
import { howToFinish, operationIn, workingState } from "./repository/working-state.ts";

const MOST_LISTED = 50;

export const gitCommit = defineTool({
  name: "git_commit",
  op: "git-commit",
  args: ["message..."],
  description: "Commit the index, or just these paths. Hooks run, and the receipt is read back from the repository.",
  level: "exec",
  partOf: "bash",
  needsSuccess: true,
  input: z.strictObject({
    message: z.string().trim().min(1),
    paths: z.array(z.string().min(1)).max(1000).optional(),
    repo: RepoField,
  }),
  async prepare({ message, paths = [], repo }, context: ToolContext<GitHost>) {
    const checkout = Checkout.at(context, repo);
    const names = paths.map((path) => checkout.nameOf(path));
    const preview = await previewCommit(checkout, names);
    const specs = (some: string[]): string[] => ["--", ...some.map((name) => literal(checkout.pathOf(name)))];
    const add = preview.toAdd.length > 0 ? [["add", ...specs(preview.toAdd)]] : [];
    const commit = ["commit", "--quiet", `--message=${message}`, ...(preview.isWhole ? [] : specs(names))];
    const command = new GitCommand(checkout, [...add, commit], context);
    return {
      summary: `git commit: ${oneLine(message, 100)}`,
      command: command.text,
      preview,
      sandboxed: context.sandbox !== undefined,
      async execute() {
        if ((await previewCommit(checkout, names)).digest !== preview.digest)
          throw new ToolError("Nothing was committed: the changes are no longer those that were shown. Try again.");
        const before = await checkout.findCommit("HEAD");
        const output = await context.aroundCommand(command.text, () => command.run());
        if (context.signal.aborted) return output;
        const after = await checkout.findCommit("HEAD");
        if (after && after !== before) return receipt(checkout, after, output);
        const kept = add.length > 0 ? " What was added stays staged." : "";
        return {
          ok: false,
          ...headed(`Nothing was committed.${kept}`, output),
          outcome: "not committed",
        };
      },
    };
  },
});

async function receipt(checkout: Checkout, id: string, output: CommandOutput): Promise<ToolOutput> {
  const compared = [await checkout.orEmpty(`${id}^`), id, "--"];
  const [[line], records, { headers, entries }, operation] = await Promise.all([
    commitLines(checkout, ["-1", id, "--"]),
    checkout.records("diff", ...PLAIN_DIFF, "--numstat", "-z", "--no-renames", ...compared),
    workingState(checkout),
    operationIn(checkout),
  ]);
  const files = records.slice(0, MOST_LISTED).map((record) => {
    const [added, removed, ...name] = record.split("\t");
    return `  ${checkout.shown(name.join("\t"))} ${added === "-" ? "(binary)" : `+${added} -${removed}`}`;
  });
  const lines = [
    `${output.ok ? "Committed" : "git failed, but HEAD is now"} ${line}`,
    `${plural(records.length, "file")}${records.length > MOST_LISTED ? `, the first ${MOST_LISTED}` : ""}:`,
    ...files,
    entries.length > 0 ? `Still uncommitted: ${plural(entries.length, "change")}.` : "Nothing is left uncommitted.",
    ...(headers.get("branch.head") === "(detached)" ? ["HEAD is detached, so no branch holds this commit."] : []),
    ...(operation ? [`Still under way: ${operation}. Next: ${howToFinish(operation)}.`] : []),
    ...remarksIn(output),
  ];
  return { ok: output.ok, text: lines.join("\n"), outcome: id.slice(0, 8), details: { ...output.details, commit: id } };
}
