import { resolve } from "node:path";
import { isError } from "../../../protocol/errors.ts";
import { UsageError } from "../../args/command.ts";
import { findSession } from "../../args/connection.ts";
import { sessionSettings, type TurnFlags } from "../../args/turn-flags.ts";
import type { Terms } from "../../args/turn-terms.ts";
import { printable } from "../../display/printable.ts";
import type { Hearth, Session } from "../../sdk/index.ts";
import { hasTerminal, note } from "../io/output.ts";

/**
 * The session that the flags ask for, with their settings applied. None is created or changed until there is a key,
 * and the daemon has found nothing wrong with the `terms` of the coming prompt.
 */
export async function sessionFromFlags(hearth: Hearth, flags: TurnFlags, terms?: Terms): Promise<Session> {
  if (flags.session !== undefined && flags.continue) throw new UsageError("Give --session or --continue, not both.");
  if (flags.worktree && (flags.session !== undefined || flags.continue))
    throw new UsageError("--worktree starts a new session, so it cannot go with --session or --continue.");
  const settings = sessionSettings(flags);
  const cwd = resolve(flags.cwd ?? ".");
  const earlier =
    flags.session !== undefined || flags.continue ? await findSession(hearth, flags.session, cwd) : undefined;
  try {
    await hearth.call("auth/require", {
      cwd,
      sessionId: earlier?.id,
      settings: { ...settings, permissions: terms?.permissions },
    });
  } catch (error) {
    if (terms?.permissions && isError(error, "InvalidParams")) throw new UsageError(error.message);
    if (!isError(error, "NoCredentials") || !hasTerminal()) throw error;
    note(`Hearth needs a model first.\n${printable(error.message)}`);
    const kept = earlier && (await hearth.call("config/get", { sessionId: earlier.id })).settings.provider;
    await (await import("./login.ts")).login(hearth, settings.provider ?? kept);
    await hearth.call("auth/require", { cwd, sessionId: earlier?.id, settings });
  }
  const { agent } = flags;
  if (!earlier) return hearth.createSession({ cwd, settings, agent, worktree: flags.worktree, onWorktree });

  const move = flags.session !== undefined && flags.cwd !== undefined ? cwd : undefined;
  if (move || agent || Object.keys(settings).length > 0) await earlier.update({ settings, agent, cwd: move });
  return earlier;
}

/** For a goal or watch that the daemon has refused: a session that was made only for that work is deleted again. */
export async function giveUpSession(
  hearth: Hearth,
  sessionId: string,
  flags: TurnFlags,
  error: unknown,
): Promise<never> {
  if (!isError(error, "InvalidParams")) throw error;
  if (flags.session === undefined && !flags.continue && !flags.worktree)
    await hearth.call("session/delete", { sessionId }).catch(() => {});
  throw new UsageError(error.message);
}

function onWorktree({ cwd, notes }: { cwd: string; notes: string[] }): void {
  note(printable([`Working in a new worktree: ${cwd}`, "To go on later, run hearth -c there.", ...notes].join("\n")));
}
