import type { Attachment } from "../../../protocol/content/attachments.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { printableLine } from "../../display/printable.ts";
import type { Hearth, Params } from "../../sdk/index.ts";
import { errorStyle, note } from "../io/output.ts";

type Scope = NonNullable<Params<"tools/run">["heldTo"]>;

/**
 * What the `@path`s of a command line attach. A script's prompt may quote a stranger, so the rules hold as they do for
 * the model, and a mention that fails is only warned of.
 */
export async function mentionedFiles(
  hearth: Hearth,
  typed: string,
  scopeOf: () => Scope | Promise<Scope>,
  warn = (line: string): void => note(errorStyle.yellow(line)),
): Promise<Attachment[]> {
  if (!/(?<!\S)@\S/.test(typed)) return [];
  try {
    const { readMentions } = await import("../../args/path-mentions.ts");
    const scope = await scopeOf();
    const { attachments, refused, warnings } = await readMentions(hearth, scope.cwd, typed, scope);
    for (const line of [...refused.map(({ name, reason }) => `@${name} is not attached. ${reason}`), ...warnings])
      warn(printableLine(line));
    return attachments;
  } catch (error) {
    warn(printableLine(`No @path is attached. ${messageOf(error)}`));
    return [];
  }
}
