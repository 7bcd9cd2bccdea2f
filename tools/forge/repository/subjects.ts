import { oneLine } from "../../../protocol/text.ts";
import { ToolError } from "../../tool.ts";
import type { Pull, PullSummary } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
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

/** The commit that a ref names, and where: in the repository, or else in the fork that the checkout pushes to. */
export async function findRef(repository: Repository, ref: string): Promise<{ holder: Repository; commit: string }> {
  for (const open of [() => repository, repository.openFork]) {
    const holder = await open?.();
    const commit = await holder?.forge.commitOf(ref).catch(nothingIf("notFound", "refused"));
    if (holder && commit) return { holder, commit };
  }
  throw new ToolError(
    `${repository.name} has no branch, tag or commit ${oneLine(ref, 200)}. If it is yours, push it first.`,
  );
}

/** A sentence, if the branch here is not what the forge has. */
export async function localDrift({ local }: Repository, branch: string, head: string): Promise<string[]> {
  const own = await local?.checkout.findCommit(`refs/heads/${branch}`);
  return own && own !== head
    ? [`Your ${branch} is at ${own.slice(0, 8)}, and the forge's at ${head.slice(0, 8)}. Push or pull.`]
    : [];
}
