import type { Trigger } from "../../../protocol/content/watch.ts";
import type { Pull, Remark } from "../../../tools/forge/api/forge.ts";
import { judge, type Standing } from "../../../tools/forge/reports/checks.ts";
import type { Repository } from "../../../tools/forge/repository/repository.ts";

/** How a watched pull request or commit stands at one moment. */
export interface Sight {
  commit: string;
  standing: Standing;
  pull?: Pull;
  remarks: Remark[];
}

/** Nothing while a watched branch has no pull request. */
export async function look(
  { forge }: Repository,
  on: Trigger,
  { number, fork }: { number?: number; fork?: string },
): Promise<Sight | undefined> {
  if ("ci" in on) {
    const commit = await forge.commitOf(on.ci);
    return { commit, standing: judge(await forge.checks(commit)), remarks: [] };
  }
  if (!("pr" in on)) return undefined;
  const known = number ?? on.pr;
  const found =
    typeof known === "number"
      ? known
      : (await forge.pullsFrom(known, fork)).find(({ state }) => state === "open")?.number;
  if (!found) return undefined;
  const pull = await forge.pull(found);
  const [checks, remarks] = await Promise.all([
    forge.checks(pull.head, found),
    forge.remarks({ kind: "pull", number: found }),
  ]);
  return { commit: pull.head, standing: judge(checks), pull, remarks };
}
