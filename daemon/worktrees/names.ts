import { splitAttachments } from "../../protocol/content/attachments.ts";
import { head } from "../../protocol/text.ts";

const FILLERS = new Set(
  "a an the please can could would you i we it this that to of in on for and is so my our".split(" "),
);
const MOST_WORDS = 5;
const LONGEST = 40;

/** A branch's name from the first words of a task that say something. Nothing if it has no words. */
export function stemOf(task: string): string | undefined {
  const [line = ""] = head(splitAttachments(task).typed.trim(), 400).split("\n");
  const plain = line
    .toLowerCase()
    .normalize("NFKD")
    .replace(/(?<=[a-z])\p{M}+|['’]/gu, "")
    .normalize();
  const words = plain.match(/[\p{L}\d][\p{L}\p{M}\d]*/gu) ?? [];
  const telling = words.filter((word) => !FILLERS.has(word));
  const chosen = (telling.length > 0 ? telling : words).slice(0, MOST_WORDS);
  while (chosen.length > 1 && chosen.join("-").length > LONGEST) chosen.pop();
  return head(chosen.join("-"), LONGEST) || undefined;
}
