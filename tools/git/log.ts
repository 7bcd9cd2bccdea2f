import { oneLine, plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { defineReport } from "./report.ts";
import { type Checkout, literal } from "./repository/checkout.ts";
import { PLAIN_DIFF } from "./repository/read-git.ts";

const USUAL_COMMITS = 20;
const MOST_COMMITS = 1000;

export const gitLog = defineReport({
  op: "log",
  description: "List commits, newest first, of a revision or A..B and of a path.",
  args: ["rev", "path", "offset", "limit"],
  async answer(checkout, { rev, name, offset = 1, limit = USUAL_COMMITS }, { budget }) {
    const range = rev ? await checkout.range(rev) : await checkout.findCommit("HEAD");
    if (!range) return { text: "There is no commit yet.", outcome: "none", details: { counts: { commits: 0 } } };
    const most = Math.min(limit, MOST_COMMITS);
    const paths = name ? [literal(name)] : [];
    const found = await commitLines(checkout, [`--skip=${offset - 1}`, `-${most + 1}`, range, "--", ...paths]);
    if (found.length === 0) return { text: "No commit matches.", outcome: "none", details: { counts: { commits: 0 } } };
    const lines = found.slice(0, Math.max(1, linesWithin(found.slice(0, most), budget).length));
    const more = found.length > lines.length ? [`[More remains: continue with offset=${offset + lines.length}.]`] : [];
    return {
      text: [...lines, ...more].join("\n"),
      outcome: plural(lines.length, "commit"),
      details: { counts: { commits: lines.length }, hasMore: more.length > 0 },
    };
  },
});

/** One line a commit. */
export async function commitLines(checkout: Checkout, selection: string[]): Promise<string[]> {
  const format = ["-z", "--encoding=UTF-8", "--format=%h %as %an:%d %s"];
  return (await checkout.records("log", ...PLAIN_DIFF, ...format, ...selection)).map((line) => oneLine(line, 240));
}
