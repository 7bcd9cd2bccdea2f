/** The first `length` UTF-16 units at most, never ending in half of a surrogate pair. */
export function head(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(0, Math.max(0, length)).replace(/[\ud800-\udbff]$/, "");
}

/** The last `length` UTF-16 units at most, never starting with half of a surrogate pair. */
export function tail(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(text.length - Math.max(0, length)).replace(/^[\udc00-\udfff]/, "");
}

/** A title or label: runs of white space folded, and an ellipsis where it is cut. */
export function oneLine(text: string, length: number): string {
  const folded = head(text.trim(), length * 8).replace(/\s+/g, " ");
  return folded.length > length ? `${head(folded, length - 1)}…` : folded;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The start and the end of a long text, about `length` units in all, with a note of how much lay between. */
export function middleCut(text: string, length: number): string {
  if (text.length <= length) return text;
  const [start, end] = [head(text, Math.ceil(length * 0.6)), tail(text, Math.floor(length * 0.4))];
  return `${start}\n[${text.length - start.length - end.length} characters are left out]\n${end}`;
}

export function firstSentence(text: string): string {
  return text.split(/(?<=\.) /, 1).join("");
}

/** Text as one word of a POSIX shell, always in quotes. */
export function singleQuoted(word: string): string {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** Text between the tags of XML, or of a markup like it. */
export function escapeMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** A Markdown code block. The fence is longer than any run of backticks in the text, so the text cannot end it. */
export function codeBlock(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Pads every column but the last. */
export function columns(rows: string[][], mostPadded = Number.POSITIVE_INFINITY): string {
  const widths = (rows[0] ?? []).map((_, index) => Math.max(...rows.map((row) => row[index]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, index) => cell.padEnd(Math.min(widths[index] ?? 0, mostPadded)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

export function ago(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

/** Text from outside, which must not be able to open or close the tags that Hearth quotes it in. */
export function asData(text: string): string {
  return text.replace(/<(?=\/?(hearth-notice|attachment|[a-z]+-output)\b)/gi, "&lt;");
}

/** A remote's URL may hold a password or a token. */
export function withoutLogin(text: string): string {
  return text.replace(/(?<=https?:\/\/)[^/\s]*@/g, "");
}
