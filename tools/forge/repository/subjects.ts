import { ToolError } from "../../tool.ts";
import type { Pull, PullSummary } from "../api/forge.ts";
import type { Repository } from "./repository.ts";

export function localBranch({ local, name }: Repository, wayOut: string): string {
  if (local?.branch) return local.branch;
  throw new ToolError(`${local ? "HEAD is detached" : `${name} is not checked out here`}. ${wayOut}`);
}

export async function openPullFrom({ forge, local }: Repository, branch: string): Promise<PullSummary | undefined> {
  return (await forge.pullsFrom(branch, local?.fork)).find(({ state }) => state === "open");
}

/** By its number, or else the one from the branch that is checked out: the open one, or the latest. */
export async function pullOf(repository: Repository, number: number | undefined): Promise<Pull> {
  const { forge, local, name } = repository;
  if (number !== undefined) return forge.pull(number);
  const branch = localBranch(repository, "Give the pull request's number.");
  const pulls = await forge.pullsFrom(branch, local?.fork);
  const found = pulls.find(({ state }) => state === "open") ?? pulls[0];
  if (!found)
    throw new ToolError(`${name} has no pull request from ${branch}. Open one with pr-create, or give a number.`);
  return forge.pull(found.number);
}

/** A sentence, if the branch here is not what the forge has. */
export async function localDrift({ local }: Repository, branch: string, head: string): Promise<string[]> {
  const own = await local?.checkout.findCommit(`refs/heads/${branch}`);
  return own && own !== head
    ? [`Your ${branch} is at ${own.slice(0, 8)}, and the forge's at ${head.slice(0, 8)}. Push or pull.`]
    : [];
}
