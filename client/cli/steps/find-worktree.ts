import { resolve, sep } from "node:path";
import { columns, oneLine } from "../../../protocol/text.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { type Hearth, HearthError, type Session } from "../../sdk/index.ts";
import { complain, note } from "../io/output.ts";

/**
 * The latest session of the worktree that this folder is in, or else of the project's only open worktree. If there are
 * several, it lists them and resolves to nothing.
 */
export async function findWorktreeSession(hearth: Hearth, command: string): Promise<Session | undefined> {
  const cwd = resolve(".");
  const { sessions } = await hearth.call("session/list", { cwd, inWorktree: true, limit: 1000 });
  const here = sessions.find(({ worktree }) => worktree && (cwd + sep).startsWith(worktree.root + sep));
  const found = here ?? sessions[0];
  if (!found)
    throw new HearthError("NotFound", "This project has no open worktree. Start one with: hearth --worktree PROMPT");
  if (here || sessions.every(({ worktree }) => worktree?.root === found.worktree?.root))
    return hearth.openSession(found.sessionId);
  complain(`This project has several open worktrees. Name one: hearth ${command} ID`);
  const rows = sessions.map(({ sessionId, worktree, title }) =>
    [`  ${shortId(sessionId)}`, worktree?.branch ?? "", oneLine(title, 60)].map(printableLine),
  );
  note(columns(rows).trimEnd());
  return undefined;
}
