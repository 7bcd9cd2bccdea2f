// What the generated pages share.

/** Outside code spans, `<` and `*` would be read as markup. */
export const escaped = (text: string): string =>
  text.replace(/`[^`]*`|[<*]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export const code = (text: string): string => `\`${text}\``;

export function table(headings: string[], rows: unknown[][]): string {
  const line = (row) => `| ${row.map((cell) => `${cell}`.replaceAll("|", "\\|").replaceAll("\n", " ")).join(" | ")} |`;
  return rows.length > 0 ? [headings, headings.map(() => "---"), ...rows].map(line).join("\n") : "";
}

export function page(title: string, source: string, parts: unknown[]): string {
  const note = `<!-- Generated from ${source} by \`npm run generate\`. -->`;
  return `${[`# ${title}`, note, ...parts].filter(Boolean).join("\n\n")}\n`;
}
