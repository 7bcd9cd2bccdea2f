import { basename } from "node:path";
import type { ToolCall } from "../../protocol/content/content.ts";
import { HearthError, messageOf } from "../../protocol/errors.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { siteOf } from "../../tools/git/repository/read-git.ts";
import { discardWorktree } from "../../tools/git/worktree-add.ts";
import type { WorkspaceUse } from "../workspaces/workspace.ts";
import type { OpServices } from "./runner.ts";
import { OpRunner } from "./runner.ts";

type Created = Result<"session/create">;

/** Makes a worktree with its local files, and a session in it. If any step fails, the worktree and its branch go. */
export async function inNewWorktree(
  services: OpServices,
  from: Pick<WorkspaceUse, "cwd" | "caller" | "signal">,
  createSession: (cwd: string) => Promise<Created>,
): Promise<Created> {
  const useOf = (cwd: string): WorkspaceUse => ({
    ...from,
    cwd,
    settings: services.config.resolve({ env: from.caller.env, cwd }).settings,
  });
  const run = async (cwd: string, call: ToolCall, failure: string): Promise<string[]> => {
    const [result] = await new OpRunner(services, useOf(cwd)).run([call], undefined);
    if (!result?.ok) throw new HearthError("Conflict", `${failure} ${result?.text}`);
    return result.text.split("\n");
  };

  const site = siteOf(services.workspaces.open(useOf(from.cwd)).host, from.cwd);
  const added = await run(from.cwd, { tool: "git_worktree_add", input: {} }, "No worktree was made.");
  const [root = "", cwd = root, ...advice] = added;
  const branch = basename(root);
  try {
    const setup = { tool: "worktree", input: { action: "setup" } };
    const provided = await run(root, setup, "The worktree's local files were not provided, so no session was started.");
    return { ...(await createSession(cwd)), worktree: { cwd, branch, notes: [...advice, ...provided] } };
  } catch (error) {
    const [left] = await discardWorktree(site, root, branch);
    throw left ? new HearthError("Conflict", `${messageOf(error)} ${left}`) : error;
  }
}
