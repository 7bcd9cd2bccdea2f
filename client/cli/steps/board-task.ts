import { resolve } from "node:path";
import { withAttachments } from "../../../protocol/content/attachments.ts";
import type { FlagValues } from "../../args/command.ts";
import { GOAL_FLAGS, goalOf } from "../../args/goal-flags.ts";
import { promptSettings, sessionSettings, TURN_FLAGS } from "../../args/turn-flags.ts";
import { TERM_FLAGS, termsOf } from "../../args/turn-terms.ts";
import type { StartTask } from "../../tui/board/actions.ts";
import { sendDetached } from "./detach.ts";
import { expandIn } from "./expand-command.ts";
import { unsavedKeyLine } from "./lasting-notes.ts";
import { mentionedFiles } from "./mentioned-files.ts";
import { newSession } from "./open-session.ts";

const { session: _s, continue: _c, worktree: _w, thinking: _t, verbose: _v, ...NEW_SESSION_FLAGS } = TURN_FLAGS;
export const TASK_FLAGS = { ...NEW_SESSION_FLAGS, ...GOAL_FLAGS, ...TERM_FLAGS } as const;

/** Checks the flags at once. What it returns prints nothing, since the board has the screen. */
export function taskStarter(flags: FlagValues<typeof TASK_FLAGS>): StartTask {
  const cwd = resolve(flags.cwd ?? ".");
  const settings = sessionSettings(flags);
  const until = goalOf(flags);
  const terms = termsOf(flags);
  return async (hearth, task) => {
    await hearth.call("auth/require", { cwd, settings: { ...settings, permissions: terms?.permissions } });
    const prompt = await expandIn(hearth, cwd, [task]);
    const notes: string[] = [];
    const { id: sessionId } = await newSession(hearth, { ...flags, worktree: true }, task, (made) =>
      notes.push("Started.", ...made.notes),
    );
    const scope = { cwd, permissions: terms?.permissions };
    const files = await mentionedFiles(
      hearth,
      task,
      () => scope,
      (line) => void notes.push(line),
    );
    await sendDetached(hearth, sessionId, {
      ...prompt,
      ...withAttachments(prompt.text, files),
      until,
      settings: { ...promptSettings(flags), ...terms },
    });
    const warning = until && (await unsavedKeyLine(hearth, sessionId));
    return { sessionId, notes: warning ? [...notes, warning] : notes };
  };
}
