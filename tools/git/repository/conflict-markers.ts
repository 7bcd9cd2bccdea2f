import { ToolError } from "../../tool.ts";

/** Indexes of the marker lines. `base` is that of `separator` unless the style is diff3. */
export interface Block {
  start: number;
  base: number;
  separator: number;
  end: number;
}

/** With their line ends, and one character a byte, so that joining them gives the same file in any encoding. */
export function rawLines(bytes: Buffer): string[] {
  return bytes.toString("latin1").split(/(?<=\n)/);
}

export function hasMarkers(bytes: Buffer): boolean {
  const text = bytes.toString("latin1");
  return /^<{7,} /m.test(text) && /^>{7,} /m.test(text);
}

/** Throws where the markers could be read in two ways. */
export function blocksIn(lines: string[], shown: string): Block[] {
  const blocks: Block[] = [];
  let open: { start: number; size: number; marks: string; at: number[] } | undefined;
  const unclear = (start: number): ToolError =>
    new ToolError(`The conflict markers from line ${start + 1} of ${shown} are unclear. Edit the file by hand.`);
  for (const [index, line] of lines.entries()) {
    const marker = /^(<{7,}|\|{7,}|>{7,})(?= |\r?\n|$)|^={7,}(?=\r?\n)/.exec(line)?.[0];
    if (!marker) continue;
    if (!open && marker.startsWith("<")) open = { start: index, size: marker.length, marks: "", at: [] };
    if (open?.size !== marker.length) continue;
    open.marks += marker[0];
    open.at.push(index);
    if (!marker.startsWith(">")) continue;
    if (open.marks !== "<=>" && open.marks !== "<|=>") throw unclear(open.start);
    blocks.push({ start: open.start, base: open.at[1] ?? index, separator: open.at.at(-2) ?? index, end: index });
    open = undefined;
  }
  if (open) throw unclear(open.start);
  return blocks;
}
