import type { CommandEntry } from "../args/command.ts";

const ID_PREFIX = /^[\da-f][\da-f-]*$/;
/** Not "feed" or "8080", which a sentence may well have. */
export const SURELY_AN_ID = /^([\da-f]{8}[\da-f-]*|(?=.*\d)(?=.*[a-f])[\da-f]{4,})$/;

/** Whether the words after a command's name make a sentence of it, as in `hearth watch the logs`. */
export async function isSentence(entry: CommandEntry, words: string[]): Promise<boolean> {
  const [first] = words;
  if (first === undefined || words.some((word) => word.startsWith("-") || SURELY_AN_ID.test(word))) return false;
  const [expected] = (await entry.load()).command.completes ?? [];
  if (expected === "sessions") return words.length > 1 || !ID_PREFIX.test(first);
  return words.length > 2 || !expected?.includes(first);
}
