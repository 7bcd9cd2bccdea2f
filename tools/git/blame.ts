import { oneLine, plural } from "../../protocol/text.ts";
import { ToolError } from "../tool.ts";
import { defineReport, pageOf } from "./report.ts";

const USUAL_LINES = 200;

export const gitBlame = defineReport({
  op: "blame",
  description: "Show a file's lines under the commits that last changed them.",
  args: ["path", "offset", "limit", "rev"],
  async answer(checkout, { name, rev, offset = 1, limit = USUAL_LINES }, { budget }) {
    if (!name) throw new ToolError("blame needs a path.");
    const commit = await checkout.commit(rev ?? "HEAD");
    const options = [
      "--line-porcelain",
      "--no-textconv",
      "--encoding=UTF-8",
      `-L${offset},+${Math.min(limit, budget) + 1}`,
    ];
    const output = await checkout.text("blame", ...options, ...(rev ? [commit] : []), "--", name);
    let previous = "";
    const rows = [...`${output}\n`.matchAll(/(\w+) \d+ (\d+)[^\n]*\n(.*?)\n\t([^\n]*)\n/gs)].map(
      ([, id = "", number, headers = "", line = ""]) => {
        const title = id === previous ? "" : `${titleOf(id, headers)}\n`;
        previous = id;
        return `${title}${number}\t${line.replace(/\r$/, "")}`;
      },
    );
    if (rows.length === 0) return { text: "[The file is empty.]", outcome: "empty", details: { counts: { lines: 0 } } };
    const text = pageOf(rows, { limit }, budget, (shown) => `More remains: continue with offset=${offset + shown}.`);
    const lines = Math.min(rows.length, limit);
    return { text, outcome: plural(lines, "line"), details: { counts: { lines } } };
  },
});

function titleOf(id: string, headers: string): string {
  if (/^0+$/.test(id)) return "Not committed yet";
  const field = (name: string): string => new RegExp(`^${name} (.*)`, "m").exec(headers)?.[1] ?? "";
  const day = new Date(Number(field("author-time")) * 1000).toJSON()?.slice(0, 10);
  return oneLine(`${id.slice(0, 8)} ${day} ${field("author")}: ${field("summary")}`, 160);
}
