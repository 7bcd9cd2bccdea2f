import { messageOf } from "../../../protocol/errors.ts";
import { ANY_NUMBER, defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import type { Hearth } from "../../sdk/index.ts";
import { complain, note, print } from "../io/output.ts";
import { findWorktreeSession } from "../steps/find-worktree.ts";

export const command = defineCommand({
  usage: "hearth discard [ID...]",
  details:
    "Removes a session's worktree and branch, and keeps the work under a git ref. Without an id, it takes the " +
    "worktree that you are in, or else the project's only open one.",
  example: "hearth discard 3fa8 77c1",
  flags: { restore: { about: "Bring back a discarded worktree, with its uncommitted files" } },
  completes: ["sessions"],
  words: [0, ANY_NUMBER],
  run(ids, flags) {
    if (flags.restore && ids.length === 0) throw new UsageError("--restore needs the id of the session.");
    return withHearth(async (hearth) => {
      if (ids.length === 0) {
        const session = await findWorktreeSession(hearth, "discard");
        if (session) await discard(hearth, session.id);
        return session ? EXIT.done : EXIT.usage;
      }
      let code: number = EXIT.done;
      for (const id of new Set(ids)) {
        try {
          await (flags.restore ? restore : discard)(hearth, (await hearth.openSession(id)).id);
        } catch (error) {
          complain(ids.length > 1 ? `${id}: ${messageOf(error)}` : messageOf(error));
          code = EXIT.failed;
        }
      }
      return code;
    });
  },
});

async function discard(hearth: Hearth, sessionId: string): Promise<void> {
  const { branch, notes } = await hearth.call("worktree/discard", { sessionId });
  tell(`Discarded ${branch}. To bring it back: hearth discard --restore ${shortId(sessionId)}`, notes);
}

async function restore(hearth: Hearth, sessionId: string): Promise<void> {
  const { branch, cwd, notes } = await hearth.call("worktree/restore", { sessionId });
  tell(`Restored ${branch} in ${cwd}`, notes);
}

function tell(result: string, notes: string[]): void {
  print(printableLine(result));
  for (const line of notes) note(printableLine(line));
}
