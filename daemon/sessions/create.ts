import type { Result, ValidParams } from "../../protocol/methods/methods.ts";
import { checkProfile } from "../agent/tools/toolbox.ts";
import type { Caller } from "../log/caller.ts";
import type { OpServices } from "../ops/runner.ts";
import { newId } from "../store/sqlite/ids.ts";
import { withAgent } from "./choose-agent.ts";

/** `cwd` must be a real folder. `groupId` makes its worktree that of one attempt among several. */
export async function createSession(
  services: OpServices,
  { cwd, settings = {}, profile = {}, agent, worktree, groupId }: ValidParams<"session/create"> & { groupId?: string },
  caller: Caller,
  signal: AbortSignal,
): Promise<Result<"session/create">> {
  checkProfile(profile);
  const { env } = caller;
  const sessionId = newId();
  const createIn = async (folder: string, claim?: (sessionId: string) => void): Promise<void> => {
    const given = { cwd: folder, settings: services.config.merge({ env, cwd: folder }, settings), profile };
    const setup = agent ? await withAgent(services, env, given, agent) : given;
    services.log.appendWith(() => claim?.(sessionId), sessionId, caller.name, { type: "session.created", ...setup });
  };
  if (!worktree) return createIn(cwd).then(() => ({ sessionId }));
  const { inNewWorktree } = await import("../worktrees/create.ts");
  const order = { cwd, groupId, ...(worktree !== true && worktree) };
  return { sessionId, worktree: await inNewWorktree(services, order, { caller, signal, chosen: settings }, createIn) };
}
