import { head, plural } from "../../protocol/text.ts";
import type { FileChange } from "../file-change.ts";
import { contentHunks } from "./diff.ts";
import { Differ, type Hunk } from "./hunks.ts";

const MOST_ROWS = 8;
/** The caller has just sent all of a new file. */
const ROWS_OF_NEW_FILE = 2;
const MOST_FILES = 3;
const LONGEST_ROW = 120;

interface Row {
  number: number;
  text: string;
  isNew: boolean;
}

/** A few numbered lines of what a write left behind. They are in every later request, so they are kept short. */
export function changedLines(changes: FileChange[]): string[] {
  const differ = new Differ();
  const files = changes.filter(({ after }) => after).slice(0, MOST_FILES);
  return files.flatMap((change) => {
    const rows = contentHunks(change, differ).flatMap(rowsOf);
    const most = change.before ? Math.ceil(MOST_ROWS / files.length) : ROWS_OF_NEW_FILE;
    const fresh = rows.filter(({ isNew }) => isNew);
    const shown = (rows.length > most && fresh.length > 0 ? fresh : rows).slice(0, most);
    const left = fresh.length - shown.filter(({ isNew }) => isNew).length;
    return [
      ...(changes.length > 1 && shown.length > 0 ? [`==> ${change.place.shown} <==`] : []),
      ...shown.map(
        ({ number, text }) => `${number}\t${head(text, LONGEST_ROW)}${text.length > LONGEST_ROW ? "…" : ""}`,
      ),
      ...(left > 0 ? [`[${plural(left, "more new line")}]`] : []),
    ];
  });
}

/** A hunk's new lines, and the line on each side of a change. */
function rowsOf({ newStart, body }: Hunk): Row[] {
  const lines = body.split("\n").filter((line) => !line.startsWith("\\"));
  const isChange = (index: number): boolean => /^[-+]/.test(lines[index] ?? "");
  let number = newStart - 1;
  return lines.flatMap((line, index) => {
    if (line.startsWith("-")) return [];
    number++;
    if (![index - 1, index, index + 1].some(isChange)) return [];
    return [{ number, text: line.slice(1).replace(/\r$/, ""), isNew: isChange(index) }];
  });
}
