import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Row } from "../../display/diff.ts";

/** The terminal and the layout would not agree on a tab's width. */
export function untabbed(text: string): string {
  return text.replaceAll("\t", "    ");
}

/** Wraps text at words. `lead` starts the first line, and the others are indented as far. */
export function wrap(text: string, width: number, lead = ""): string[] {
  const indent = visibleWidth(lead);
  return wrapTextWithAnsi(untabbed(text), Math.max(2, width - indent)).map((line, index) =>
    ((index === 0 ? lead : " ".repeat(indent)) + line).trimEnd(),
  );
}

export function clip(line: string, width: number): string {
  return truncateToWidth(untabbed(line), width, "…");
}

/** Joins parts into lines, breaking between them rather than inside one. */
export function pack(parts: string[], separator: string, width: number): string[] {
  const lines: string[] = [];
  for (const part of parts) {
    const joined = `${lines.at(-1)}${separator}${part}`;
    if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
    else lines.push(part);
  }
  return lines;
}

/** An indented row whose text wraps beside its gutter. */
export function wrapRow({ gutter, code, isWhole }: Row, width: number): string[] {
  if (isWhole) return [`  ${gutter}${code}`];
  // A bar goes on down the rows. Line numbers do not.
  if (!gutter.includes("│")) return wrap(code, width, `  ${gutter}`);
  return wrap(code, width - 2 - visibleWidth(gutter)).map((line) => `  ${gutter}${line}`);
}

/** The same, in two lines at most. */
export function shortRow(row: Row, width: number): string[] {
  const room = 2 * (width - 2 - visibleWidth(row.gutter));
  const [first = "", second, third] = wrapRow(row.isWhole ? row : { ...row, code: clip(row.code, room + 2) }, width);
  if (second === undefined) return [first];
  return [first, third === undefined ? second : clip(`${second} …`, width)];
}
