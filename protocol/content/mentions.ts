const MENTION = /(?<!\S)@(?:"([^"\n]+)"|((?:\\ |\S)+))/g;
const TRAILING = ".,;:!?)*";

/** For each `@path` in a text, the paths that it may mean: as it is written, and without the sentence's punctuation. */
export function mentionsIn(text: string): string[][] {
  return [...text.matchAll(MENTION)].map(([, quoted, written = ""]) => {
    if (quoted) return [quoted];
    const bare = written.replaceAll("\\ ", " ");
    let end = bare.length;
    while (end > 1 && TRAILING.includes(bare.charAt(end - 1))) end--;
    return [...new Set([bare, bare.slice(0, end)])];
  });
}

/** Tells a mention that is meant as a file from `@alice`, `@types/node`, `@app.route("/")` and `@server:resource`. */
export function looksLikePath(name: string): boolean {
  return !/[:(@]/.test(name) && /^(\.{1,2}|~)\/|\.[a-z]{1,4}$/.test(name);
}

/** Markdown without its fenced blocks and code spans. */
export function outsideCode(markdown: string): string {
  let fence: string | undefined;
  const lines = markdown.split("\n").filter((line) => {
    const [, mark, rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence) {
      if (mark?.startsWith(fence) && !rest.trim()) fence = undefined;
      return false;
    }
    if (mark && !rest.includes("`")) fence = mark;
    return !fence;
  });
  return lines.join("\n").replace(/(?<!`)(`{1,2})(?!`).{1,2000}?(?<!`)\1(?!`)/g, "`");
}
