// What a person wants of a command's result, whose text is written for the model.
import type { ToolResult } from "../../../protocol/content/content.ts";

const MOST_URLS = 3;
/** An address on this machine or its network, or one that a line invites the reader to open. */
const LOCAL = /^https?:\/\/(?:localhost|[\w.-]+\.local(?:host)?|[\d.]+|\[[\da-f:]+\])(?:[:/]|$)/i;
const INVITES = /\b(?:open|visit|go to|log ?in|sign in|running|listening|ready|preview|deployed|pull request)\b/i;

export function isCommand({ details }: Pick<ToolResult, "details">): boolean {
  return details?.ending !== undefined || details?.job !== undefined;
}

/** The lines that a command printed, without the notes that follow them. An older log does not tell them apart. */
export function printedLines({ text, details }: Pick<ToolResult, "text" | "details">): string[] {
  const lines = text.split(/\r?\n/).slice(0, details?.outputLines);
  return lines.slice(0, lines.findLastIndex((line) => line.trim()) + 1);
}

/** Adds the addresses in `text` that a person may want to open to those `known`, up to three in all. */
export function urlsIn(text: string, known: string[] = []): string[] {
  if (known.length >= MOST_URLS || !text.includes("://")) return known;
  const found = text
    .split("\n")
    .flatMap((line) =>
      (line.match(/https?:\/\/[^\s"'`<>\p{Cc}]{1,2000}/gu) ?? [])
        .map((url) => url.replace(/[.,;:!?)]+$/, ""))
        .filter((url) => LOCAL.test(url) || line.trim() === url || INVITES.test(line.replace(url, ""))),
    );
  return [...new Set([...known, ...found])].slice(0, MOST_URLS);
}

/** The last command of a batch that failed, with its own part of the batch's text. */
export function failedCommandOf({ calls = [], text }: ToolResult): ToolResult | undefined {
  const index = calls.findLastIndex((call) => !call.ok && isCommand(call));
  const [step, next] = [calls[index], calls[index + 1]];
  const heading = `--- ${step?.summary} --- failed\n`;
  const start = text.lastIndexOf(heading);
  if (!step || start < 0) return undefined;
  const end = next ? text.indexOf(`\n--- ${next.summary} --- `, start) : -1;
  return { ...step, text: text.slice(start + heading.length, end < 0 ? undefined : end) };
}
