import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { offerNearNames } from "../files/near-names.ts";
import { bytesInHand, SMALL_FILE, withSmallFile } from "../files/small-file.ts";
import type { Folder } from "../folder.ts";
import { defineTool, type ReadHost, type ToolContext } from "../tool.ts";
import { type FoundLine, findLines } from "./find-lines.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "./ripgrep.ts";

const DEFAULT_MATCHES = 200;
/** More than any budget can show. */
const MOST_MATCHES = 10_000;

export const grep = defineTool({
  name: "grep",
  args: ["pattern", "path", "limit"],
  description: "Search file contents with a ripgrep regex. Skips ignored files and dependency and build folders.",
  level: "read",
  input: z.strictObject({
    pattern: z.string().min(1),
    path: z.string().optional().describe("File or folder"),
    glob: z.string().optional().describe("Only these files, such as *.ts"),
    ignore_case: z.boolean().optional(),
    literal: z.boolean().optional(),
    context: z.int().min(0).max(100).optional().describe("Lines around each match"),
    limit: z.int().min(1).optional().describe(`Matches, default ${DEFAULT_MATCHES}`),
  }),
  prepare({ path = ".", limit = DEFAULT_MATCHES, ...query }, context: ToolContext<ReadHost>) {
    const place = context.folder.locate(path);
    const content = bytesInHand(place, context.files, SMALL_FILE);
    // A model pays for the file in every later request, and asked only for the matches.
    const appended = context.forModel ? undefined : content;
    return {
      summary: `grep ${query.pattern}${place.shown === "." ? "" : ` in ${place.shown}`}`,
      async execute() {
        await offerNearNames(place, context);
        const found = await findLines(place, { ...query, content, limit: Math.min(limit, MOST_MATCHES) }, context);
        if (found.lines.length === 0 && found.complete) {
          return {
            text: withSmallFile(content ? "No matches." : `No matches. ${SKIPPED_NOTE}`, place, appended, context),
            outcome: "no matches",
            details: { counts: { matches: 0 } },
          };
        }
        const rows = linesWithin(
          found.lines.map((line, at) =>
            context.forModel ? groupedRow(found.lines, line, at, context.folder) : rowOf(line, context.folder),
          ),
          context.budget,
        );
        const shown = found.lines.slice(0, rows.length).filter((line) => line.isMatch).length;
        const matches = plural(shown, "match", "matches");
        const fits = rows.length === found.lines.length;
        const isCut = found.hasMore || !fits;
        if (isCut) rows.push(`[Cut after ${matches}. Narrow the search${fits ? " or raise limit" : ""} for the rest.]`);
        if (!found.complete) rows.push(UNREADABLE_NOTE);
        return {
          text: withSmallFile(rows.join("\n"), place, appended, context),
          outcome: isCut ? `first ${matches}` : matches,
          details: { counts: { matches: shown }, hasMore: isCut },
        };
      },
    };
  },
});

/** Names a file once, above its lines. A file's only line keeps its path in front. */
function groupedRow(lines: FoundLine[], line: FoundLine, at: number, folder: Folder): string {
  const isFirst = lines[at - 1]?.real !== line.real;
  if (line.number === 0 || (isFirst && lines[at + 1]?.real !== line.real)) return rowOf(line, folder);
  const row = `${line.number}${line.isMatch ? ":" : "-"}${line.text}`;
  return isFirst ? `==> ${folder.placeOf(line.real).shown} <==\n${row}` : row;
}

function rowOf({ real, number, isMatch, text }: FoundLine, folder: Folder): string {
  const { shown } = folder.placeOf(real);
  return number === 0 ? `${shown}: ${text}` : [shown, number, text].join(isMatch ? ":" : "-");
}
