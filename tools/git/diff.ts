import { lstatSync } from "node:fs";
import { plural } from "../../protocol/text.ts";
import { ToolError } from "../tool.ts";
import { defineReport, pageOf, withheldNote } from "./report.ts";
import { type Checkout, literal } from "./repository/checkout.ts";
import { fileDiffs, statLine } from "./repository/patch.ts";

const MOST_UNTRACKED = 20;

export const gitDiff = defineReport({
  op: "diff",
  description:
    "Show changes: the working files against HEAD or a revision, or else staged, A..B, A...B, or one commit as A^!.",
  args: ["rev", "path", "offset", "limit"],
  async answer(checkout, question, { budget }) {
    const { rev, name } = question;
    const names = name ? [name] : [];
    const { compared, message } = await comparison(checkout, rev);
    const all = await fileDiffs(checkout, compared, names);
    if (name && !rev && all.length === 0 && !lstatSync(checkout.realOf(name), { throwIfNoEntry: false }))
      throw new ToolError(`${checkout.shown(name)} does not exist, and is in no difference. Check the path.`);
    const diffs = all.filter(({ isWithheld }) => !isWithheld);
    const lines = [
      ...(message?.split("\n") ?? []),
      ...(all.length === 0 ? ["No differences."] : diffs.map((diff) => statLine(checkout, diff))),
      ...withheldNote(all.length - diffs.length),
      ...(rev ? [] : await untrackedNote(checkout, names)),
      ...diffs.flatMap(({ text }) => text.split("\n")),
    ];
    return {
      text: pageOf(lines, question, budget),
      outcome: plural(diffs.length, "file"),
      details: { counts: { files: diffs.length } },
    };
  },
});

async function comparison(checkout: Checkout, rev?: string): Promise<{ compared: string[]; message?: string }> {
  if (!rev) return { compared: [await checkout.orEmpty("HEAD")] };
  if (rev === "staged") return { compared: ["--cached", await checkout.orEmpty("HEAD")] };
  if (!rev.endsWith("^!")) return { compared: [await checkout.range(rev)] };
  const id = await checkout.commit(rev.slice(0, -2));
  const message = await checkout.text("log", "-1", "--encoding=UTF-8", "--format=%h %as %an%n%w(0,4,4)%B", id, "--");
  return { compared: [await checkout.orEmpty(`${id}^`), id], message };
}

async function untrackedNote(checkout: Checkout, names: string[]): Promise<string[]> {
  const options = ["-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"];
  const found = await checkout.records("ls-files", ...options, "--", ...names.map(literal));
  const shown = found.filter((name) => checkout.admits(name)).map((name) => checkout.shown(name));
  const more = shown.length > MOST_UNTRACKED ? ", and more that the status lists" : "";
  return shown.length > 0
    ? [`[Untracked, and so not compared: ${shown.slice(0, MOST_UNTRACKED).join(", ")}${more}]`]
    : [];
}
