import type { Hunk } from "./lines.ts";

export interface FileDiff {
  /** As the header has it, less `a/` or `b/`. */
  path: string;
  change: "added" | "changed" | "deleted";
  hunks: Hunk[];
}

const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const NO_FILE = "/dev/null";

/** Reads a unified diff, such as a tool's result has. Lines outside its files' headers and hunks are left out. */
export function parseDiff(diff: string): FileDiff[] {
  const files: FileDiff[] = [];
  const lines = diff.replace(/\n$/, "").split("\n");
  let [oldLeft, newLeft] = [0, 0];
  for (const [index, line] of lines.entries()) {
    const hunks = files.at(-1)?.hunks;
    const header = HUNK_HEADER.exec(line);
    const previous = lines[index - 1] ?? "";
    if (header) {
      [oldLeft, newLeft] = [Number(header[2] ?? 1), Number(header[4] ?? 1)];
      // An empty side names the line before it.
      const [oldStart, newStart] = [Number(header[1]) + Number(!oldLeft), Number(header[3]) + Number(!newLeft)];
      hunks?.push({ oldStart, newStart, lines: [] });
    } else if (line.startsWith("\\")) {
      hunks?.at(-1)?.lines.push(line);
    } else if (oldLeft + newLeft > 0 && /^([ +-]|$)/.test(line)) {
      // The counts tell a removed `-- comment` from the next file's header.
      hunks?.at(-1)?.lines.push(line || " ");
      if (!line.startsWith("+")) oldLeft--;
      if (!line.startsWith("-")) newLeft--;
    } else {
      oldLeft = newLeft = 0;
      if (line.startsWith("+++ ") && previous.startsWith("--- ")) files.push(fileOf(nameIn(previous), nameIn(line)));
    }
  }
  return files;
}

function nameIn(header: string): string {
  return header.slice(4).replace(/[\t\r].*/s, "");
}

function fileOf(before: string, after: string): FileDiff {
  if (after === NO_FILE) return { path: before.replace(/^a\//, ""), change: "deleted", hunks: [] };
  const path = before === after ? after : after.replace(/^b\//, "");
  return { path, change: before === NO_FILE ? "added" : "changed", hunks: [] };
}
