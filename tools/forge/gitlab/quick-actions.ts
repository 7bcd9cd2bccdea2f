import { oneLine } from "../../../protocol/text.ts";
import { ForgeError } from "../api/forge-error.ts";

/**
 * GitLab carries out a line such as `/merge` in a note or a description. Its commands, and what it takes for a code
 * block, differ by version, so any line of that shape is refused wherever it stands.
 */
export function withoutQuickActions(body: string): string {
  const line = /^\/[\p{L}\d_]+(?:[^\S\n].*)?$/mu.exec(body.replaceAll("\r", "").trimStart())?.[0];
  if (line === undefined) return body;
  throw new ForgeError(
    "refused",
    `Nothing was published: GitLab could run the line "${oneLine(line, 80)}" as a quick action. Put it in backticks or after other words, or indent it in a code block.`,
  );
}
