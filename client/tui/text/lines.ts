import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";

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
