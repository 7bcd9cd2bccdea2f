import { resolve } from "node:path";
import { isError } from "../../../protocol/errors.ts";
import { head } from "../../../protocol/text.ts";
import { UsageError } from "../../args/command.ts";
import { findSession } from "../../args/connection.ts";
import { sessionSettings, type TurnFlags } from "../../args/turn-flags.ts";
import type { Terms } from "../../args/turn-terms.ts";
import { printable } from "../../display/printable.ts";
import type { Hearth, Params, Session, SessionOptions } from "../../sdk/index.ts";
import { hasTerminal, note } from "../io/output.ts";

/** The coming prompt. Its `task` names a new worktree's branch. */
interface Coming {
  terms?: Terms;
  task?: string;
}

/** Enough of a task to name a branch after. */
const TASK_LENGTH = 500;

/**
 * The session that the flags ask for, with their settings applied. None is created or changed until there is a key,
 * and the daemon has found nothing wrong with the `terms` of the coming prompt.
 */
export async function sessionFromFlags(
  hearth: Hearth,
  flags: TurnFlags,
  { terms, task }: Coming = {},
): Promise<Session> {
  if (flags.session !== undefined && flags.continue) throw new UsageError("Give --session or --continue, not both.");
  if (flags.worktree && (flags.session !== undefined || flags.continue))
    throw new UsageError("--worktree starts a new session, so it cannot go with --session or --continue.");
  const settings = sessionSettings(flags);
  const cwd = resolve(flags.cwd ?? ".");
  const earlier =
    flags.session !== undefined || flags.continue ? await findSession(hearth, flags.session, cwd) : undefined;
  await requireModel(hearth, { cwd, sessionId: earlier?.id, settings }, terms);
  const { agent } = flags;
  if (!earlier) return newSession(hearth, flags, task, onWorktree);

  const move = flags.session !== undefined && flags.cwd !== undefined ? cwd : undefined;
  if (move || agent || Object.keys(settings).length > 0) await earlier.update({ settings, agent, cwd: move });
  return earlier;
}

/** At a terminal, a missing key is asked for. */
export async function requireModel(hearth: Hearth, asked: Params<"auth/require">, terms?: Terms): Promise<void> {
  const { sessionId, settings } = asked;
  try {
    await hearth.call("auth/require", { ...asked, settings: { ...settings, permissions: terms?.permissions } });
  } catch (error) {
    if (terms?.permissions && isError(error, "InvalidParams")) throw new UsageError(error.message);
    if (!isError(error, "NoCredentials") || !hasTerminal()) throw error;
    note(`Hearth needs a model first.\n${printable(error.message)}`);
    const kept = sessionId && (await hearth.call("config/get", { sessionId })).settings.provider;
    await (await import("./login.ts")).login(hearth, settings?.provider ?? kept);
    await hearth.call("auth/require", asked);
  }
}

export async function newSession(
  hearth: Hearth,
  flags: TurnFlags,
  task: string | undefined,
  onWorktree: SessionOptions["onWorktree"],
): Promise<Session> {
  const options = { cwd: flags.cwd, settings: sessionSettings(flags), agent: flags.agent, onWorktree };
  if (!flags.worktree) return hearth.createSession(options);
  const name = flags.worktree === true ? undefined : flags.worktree;
  const worktree = name ? { name } : { task: task ? head(task, TASK_LENGTH) : undefined };
  try {
    return await hearth.createSession({ ...options, worktree });
  } catch (error) {
    if (!isError(error, "InvalidParams")) throw error;
    // A daemon of an earlier release serves on while it is busy, and takes `true` at most.
    if (!(await isOlder(hearth))) throw name ? new UsageError(error.message) : error;
    if (name)
      throw new Error(
        "The daemon is of an earlier release, and cannot name a branch. Leave out the name, or wait until it is idle.",
      );
    return hearth.createSession({ ...options, worktree: true }).catch((refusal) => {
      if (!isError(refusal, "InvalidParams")) throw refusal;
      throw new Error(`The daemon is of an earlier release. Try again once it is idle. It said: ${refusal.message}`);
    });
  }
}

function isOlder(hearth: Hearth): Promise<boolean> {
  return hearth.call("review/summaries", { sessionIds: [] }).then(
    () => false,
    (error) => isError(error, "MethodNotFound"),
  );
}

/** For a goal or watch that the daemon has refused: a session that was made only for that work is deleted again. */
export async function giveUpSession(
  hearth: Hearth,
  sessionId: string,
  flags: TurnFlags,
  error: unknown,
): Promise<never> {
  if (!isError(error, "InvalidParams") && !isError(error, "McpFailed")) throw error;
  if (flags.session === undefined && !flags.continue && !flags.worktree)
    await hearth.call("session/delete", { sessionId }).catch(() => {});
  throw error.kind === "McpFailed" ? error : new UsageError(error.message);
}

/** The daemon's first note names the branch. */
function onWorktree({ cwd, notes }: { cwd: string; notes: string[] }): void {
  note(printable([`Working in a new worktree: ${cwd}`, ...notes].join("\n")));
}
