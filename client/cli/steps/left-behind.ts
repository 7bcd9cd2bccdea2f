import { oneLine } from "../../../protocol/text.ts";
import { shortId } from "../../display/format.ts";
import { awaited } from "../../display/lasting.ts";
import { printableLine } from "../../display/printable.ts";
import { nextStepsLine } from "../../display/work.ts";
import type { Hearth } from "../../sdk/index.ts";
import { note, warn } from "../io/output.ts";

/** Names the jobs, watches and worktree that outlive a run. The turn's result stands even if the daemon has gone since. */
export async function mentionLeftBehind(hearth: Hearth, sessionId: string): Promise<void> {
  const [{ jobs }, { watches }, info] = await Promise.all([
    hearth.call("job/list", { sessionId }).catch(() => ({ jobs: [] })),
    hearth.call("watch/list", { sessionId }).catch(() => ({ watches: [] })),
    hearth.call("session/get", { sessionId }).catch(() => undefined),
  ]);
  if (info?.worktree?.state === "open") note(nextStepsLine(sessionId));
  for (const { job, command } of jobs.filter(({ status }) => status === "running")) {
    const shown = printableLine(oneLine(command, 60));
    warn(`Still running: ${shown}. Stop it with: hearth jobs stop ${shortId(sessionId)}:${job}`);
  }
  for (const watch of watches)
    warn(`A watch still waits for ${awaited(watch)}. End it with: hearth watch remove ${shortId(watch.watchId)}`);
  // Whoever adds a watch by hand hears these then.
  if (watches.some(({ setBy }) => setBy === "model")) {
    const { mentionPause, mentionUnsavedKey } = await import("./lasting-notes.ts");
    await Promise.allSettled([mentionPause(hearth), mentionUnsavedKey(hearth, sessionId)]);
  }
}
