import { unescape as percentDecoded } from "node:querystring";

export type Claim = { line: number; text: string } & (
  | { kind: "link" | "path"; path: string; lastLine?: number; isExample: boolean }
  | { kind: "op"; name: string; isExample: boolean }
  | { kind: "issue"; number: number; repo?: string; url?: string; state?: string }
);

const LONGEST_LINE = 5000;
const EXAMPLE = /\b(?:such as|for example|for instance|e\.g\.|say|as in|like|if|creates?|writes?|put)\s/i;
const PLACEHOLDER = /(?:^|\/)(?:path\/to|foo|bar|example|my-|your-)|(?:^|\/)[A-Z]{3,}(?:\/|$)/;
const SPAN = /(`+)([^`]+)\1/g;
const PATH = /^([\p{L}\p{N}_.@/-]+)(?::(\d+)(?:[-:](\d+))?)?$/u;
const LINK = /\]\((?:<([^<>]+)>|([^\s()]+))(?: "[^"]*")?\)|^ {0,3}\[[^\]^]+\]: (\S+)$/g;
const ISSUE =
  /(?:(?<![\w/&#])([\w.-]+\/[\w.-]+)?#|(https?:\/\/[^\s()<>]+?)\/(?:-\/)?(?:issues|pulls?)\/)([1-9]\d{0,7})\b(?:(?: is(?: still)? | \()(open|closed|merged)\b\)?)?/g;

/** What a Markdown or plain text says of its project. In a block of code, only the names of ops count. */
export function claimsIn(document: string): Claim[] {
  const claims: Claim[] = [];
  let fence: string | undefined;
  for (const [index, whole] of document.split(/\r?\n/).entries()) {
    const [line, text] = [index + 1, whole.slice(0, LONGEST_LINE)];
    const mark = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(text)?.[1];
    if (mark && (!fence || mark.startsWith(fence))) fence = fence ? undefined : mark;
    else if (fence) claims.push(...opsIn(text, line, false));
    else claims.push(...inSpans(text, line), ...inProse(text.replace(SPAN, "code"), line));
  }
  return claims;
}

function* inSpans(text: string, line: number): Generator<Claim> {
  for (const { 2: span = "", index } of text.matchAll(SPAN)) {
    const isExample = EXAMPLE.test(text.slice(0, index).split(". ").at(-1) ?? "");
    yield* opsIn(span, line, isExample);
    const [, path, first, second] = PATH.exec(span) ?? [];
    // `a/b` may as well be a branch or a method, and `a.b` a field.
    if (!path || path.startsWith("/") || !/\/$|\.[a-z]\w*$/i.test(path) || !(first || path.includes("/"))) continue;
    const lastLine = first ? Number(span.endsWith(`-${second}`) ? second : first) : undefined;
    yield { kind: "path", line, text: span, path, lastLine, isExample: isExample || PLACEHOLDER.test(path) };
  }
}

function* inProse(text: string, line: number): Generator<Claim> {
  for (const [, ...targets] of text.matchAll(LINK)) {
    const target = targets.find(Boolean) ?? "";
    const [, path, anchor = ""] = /^([^#?:]+)(?:\?[^#]*)?(?:#(.*))?$/.exec(target) ?? [];
    if (!path || path.startsWith("//")) continue;
    const lastLine = Number(/^L(?:\d+-L?)?(\d+)$/.exec(anchor)?.[1]) || undefined;
    // A site's generator gives its own meaning to a leading slash.
    yield { kind: "link", line, text: target, path: percentDecoded(path), lastLine, isExample: path.startsWith("/") };
  }
  for (const [cited, repo, url, number, state] of text.replace(/\]\([^\s():]*\)/g, "]").matchAll(ISSUE))
    yield { kind: "issue", line, text: cited, number: Number(number), repo, url, state };
}

function* opsIn(code: string, line: number, isExample: boolean): Generator<Claim> {
  const words = /\bhearth batch (.*)/.exec(code)?.[1]?.match(/(?:'[^']*'|"[^"]*"|[^\s'"])+/g) ?? [];
  for (const word of words) {
    if (/^(?:[|&;#<>]|\d>)/.test(word)) return;
    const name = /^['"]?([a-z][\w-]*)(?:[:'";)]|$)/.exec(word)?.[1];
    if (name && !["cwd", "repo", "op"].includes(name)) yield { kind: "op", line, text: `op ${name}`, name, isExample };
    if (/[;)]$/.test(word)) return;
  }
}
