import { existsSync } from "node:fs";
import { join } from "node:path";
import { plural } from "../../protocol/text.ts";
import { realPathOf } from "../folder.ts";
import { occupancyOf } from "./occupancy.ts";
import { defineReport, pageOf } from "./report.ts";
import { Checkout } from "./repository/checkout.ts";
import { rewrittenInto } from "./repository/rewritten.ts";
import { operationIn, workingState } from "./repository/working-state.ts";

export interface Worktree {
  root: string;
  /** Absent before the first commit, and in a bare repository. */
  head?: string;
  branch?: string;
  isLocked: boolean;
  isBare: boolean;
}

/** The main one comes first. */
export async function worktreesOf(checkout: Checkout): Promise<Worktree[]> {
  const [listing, own] = await Promise.all([checkout.text("worktree", "list", "--porcelain"), checkout.gitFolder()]);
  return listing.split("\n\n").map((block) => {
    const field = (name: string) => new RegExp(`^${name} ?(.*)`, "m").exec(block)?.[1];
    const root = realPathOf(field("worktree") ?? checkout.root);
    return {
      // For a submodule, git names its own folder.
      root: root === own ? checkout.root : root,
      head: field("HEAD")?.replace(/^0+$/, "") || undefined,
      branch: field("branch")?.replace(/^refs\/heads\//, ""),
      isLocked: field("locked") !== undefined,
      isBare: field("bare") !== undefined,
    };
  });
}

export const gitWorktrees = defineReport({
  op: "worktrees",
  description: "List the worktrees, each with its branch, whether it is merged, and who is working in it.",
  args: ["offset", "limit"],
  async answer(checkout, question, { git, budget }) {
    const worktrees = (await worktreesOf(checkout)).filter(({ isBare }) => !isBare);
    const occupancy = await occupancyOf(
      worktrees.map(({ root }) => root),
      git,
    );
    const lines: string[] = [];
    for (const worktree of worktrees) {
      const { root, branch, head, isLocked } = worktree;
      const facts = [
        branch ?? `detached at ${head?.slice(0, 8)}`,
        await mergeState(checkout, worktree, worktrees[0]),
        ...(await workIn(checkout, root)),
        isLocked
          ? `locked, ${occupancy(root).replace(/^idle.*/, "unknown (whoever locked it may be using it)")}`
          : occupancy(root),
      ];
      lines.push(`${root}: ${facts.join("; ")}`);
    }
    return {
      text: pageOf(lines, question, budget),
      outcome: plural(worktrees.length, "worktree"),
      details: { counts: { worktrees: worktrees.length } },
    };
  },
});

async function mergeState(checkout: Checkout, worktree: Worktree, main = worktree): Promise<string> {
  if (!worktree.head) return "no commit yet";
  if (worktree === main) return "the main checkout";
  const target = main.branch ?? "the main checkout";
  const count = Number(
    await checkout.text("rev-list", "--count", worktree.head, ...(main.head ? [`^${main.head}`] : []), "--"),
  );
  if (count > 0) {
    const how = main.head && (await rewrittenInto(checkout, worktree.head, main.head));
    return how ? `merged into ${target} (${how})` : `${plural(count, "commit")} not in ${target}`;
  }
  // Only the branch's reflog, newest first, tells work that was merged from no work at all.
  const moves = worktree.branch
    ? await checkout.text("log", "-g", "--format=%gs", `refs/heads/${worktree.branch}`, "--")
    : "";
  const steps = moves.split("\n").filter(Boolean);
  if (steps.some((step) => /^(commit|cherry-pick|revert|am)\b/.test(step))) return `merged into ${target}`;
  return steps.at(-1)?.startsWith("branch: Created") ? "No commits yet" : `nothing that ${target} lacks`;
}

/** Only counts, since a worktree may lie outside the caller's folder. */
async function workIn({ host }: Checkout, root: string): Promise<string[]> {
  if (!existsSync(join(root, ".git"))) return ["its folder is missing (git worktree prune forgets it)"];
  try {
    const checkout = new Checkout(host, root);
    const [{ entries }, operation] = await Promise.all([workingState(checkout), operationIn(checkout)]);
    const changes = entries.length > 0 ? plural(entries.length, "uncommitted change") : "clean";
    return operation ? [`${operation} under way`, changes] : [changes];
  } catch {
    return ["its files could not be read"];
  }
}
