import { splitSlashCommand } from "../../../protocol/settings/slash-commands.ts";
import type { Hearth, Result, Session } from "../../sdk/index.ts";

/** The prompt that `/name args` stands for; any other text as it is. A mistake leaves no empty session behind. */
export async function expandCommand(
  hearth: Hearth,
  session: Session,
  typed: string[],
  isNew: boolean,
): Promise<Result<"commands/expand">> {
  const text = typed.join(" ").trim();
  if (!splitSlashCommand(text)) return { text };
  try {
    return await expandIn(hearth, (await session.info()).cwd, typed);
  } catch (error) {
    if (isNew) await hearth.call("session/delete", { sessionId: session.id }).catch(() => {});
    throw error;
  }
}

/** The same for a folder that has no session yet. */
export async function expandIn(hearth: Hearth, cwd: string, typed: string[]): Promise<Result<"commands/expand">> {
  const text = typed.join(" ").trim();
  if (!splitSlashCommand(text)) return { text };
  // The shell has taken the quotes off, so only it knows where each argument ends.
  const words = splitSlashCommand(typed[0] ?? "")?.argument === "" ? typed.slice(1) : undefined;
  return hearth.call("commands/expand", { cwd, text, words });
}
