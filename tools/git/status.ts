import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { ago, plural } from "../../protocol/text.ts";
import { versionOf } from "../seen-files.ts";
import { commitLines } from "./log.ts";
import { defineReport, pageOf, withheldNote } from "./report.ts";
import { Checkout } from "./repository/checkout.ts";
import {
  type Entry,
  howToFinish,
  type Operation,
  operationIn,
  type WorkingState,
  workingState,
} from "./repository/working-state.ts";

const RECENT_COMMITS = 5;
/** To tell who wrote a file, it has to be read. */
const MOST_ATTRIBUTED = 200;
const LARGEST_ATTRIBUTED = 2 ** 20;
const CHANGES: Record<string, string> = {
  A: "added",
  C: "copied",
  D: "deleted",
  M: "modified",
  R: "renamed",
  T: "type changed",
};

export const gitStatus = defineReport({
  op: "status",
  description:
    "Show the branch against its upstream, recent commits, what is changed and by whom, and what to do next.",
  args: ["path", "offset", "limit"],
  async answer(checkout, question, { budget, forModel }) {
    const [state, operation, branch] = await Promise.all([
      workingState(checkout, question.name ? [question.name] : []),
      operationIn(checkout),
      checkout.branch(),
    ]);
    const isBorn = state.headers.get("branch.oid") !== "(initial)";
    const [commits, seconds, submodules, filters, trunk, pull] = await Promise.all([
      isBorn ? commitLines(checkout, [`-${RECENT_COMMITS}`, "HEAD", "--"]) : [],
      isBorn ? checkout.text("log", "-1", "--format=%ct", "HEAD", "--") : 0,
      changedSubmodules(checkout),
      checkout.filtersOff(),
      isBorn ? againstDefault(checkout, branch, state.headers.get("branch.upstream")) : [],
      isBorn && branch ? checkout.host.git.pullLines(checkout.root, branch, false) : [],
    ]);
    const entries = state.entries.filter(({ name }) => checkout.admits(name));
    const files = entries.map((entry, index) => {
      const from = entry.from && checkout.admits(entry.from) ? ` (was ${checkout.shown(entry.from)})` : "";
      const origin = index < MOST_ATTRIBUTED ? originOf(checkout, entry, Number(seconds) * 1000) : [];
      return `${checkout.shown(entry.name)}${from}: ${[describe(entry), ...origin].join(", ")}`;
    });
    const section = (title: string, rows: string[]) =>
      rows.length > 0 ? [title, ...rows.map((row) => `  ${row}`)] : [];
    const lines = [
      headLine(state, branch, isBorn),
      ...trunk,
      ...pull,
      ...(operation ? [`Under way: ${operation}.${forModel ? ` To end it: ${howToFinish(operation)}.` : ""}`] : []),
      // The advice names ops that a model lacks, and whether to commit or push is for its user to say.
      ...(forModel ? [] : [`Next: ${nextStep(state, operation, branch, submodules.length > 0)}.`]),
      ...section("Recent commits:", commits),
      ...section("Changes:", files),
      ...section("Submodules:", submodules),
      ...withheldNote(state.entries.length - entries.length),
      ...(files.length > 0 && filters.length > 0
        ? [`[Filters were not run (${filters.join(", ")}), so a file that uses one may only seem modified.]`]
        : []),
    ];
    const count = state.entries.length + submodules.length;
    return {
      text: pageOf(lines, question, budget),
      outcome: count > 0 ? plural(count, "change") : "clean",
      details: { counts: { files: count } },
    };
  },
});

function distance({ headers }: WorkingState): { ahead: number; behind: number } {
  const [ahead = 0, behind = 0] = headers.get("branch.ab")?.match(/\d+/g)?.map(Number) ?? [];
  return { ahead, behind };
}

function headLine(state: WorkingState, branch: string | undefined, isBorn: boolean): string {
  if (!branch) return `HEAD is detached at ${state.headers.get("branch.oid")?.slice(0, 8)}.`;
  if (!isBorn) return `On ${branch}, which has no commit yet.`;
  const upstream = state.headers.get("branch.upstream");
  if (!upstream) return `On ${branch}, which has no upstream.`;
  if (!state.headers.has("branch.ab")) return `On ${branch}, whose upstream ${upstream} is gone.`;
  const { ahead, behind } = distance(state);
  return `On ${branch}: ${ahead} ahead of ${upstream} and ${behind} behind, as of the last fetch.`;
}

/** Nothing where the line about the upstream says it already, or on a default branch that has no remote. */
async function againstDefault(
  checkout: Checkout,
  branch: string | undefined,
  upstream: string | undefined,
): Promise<string[]> {
  const candidates = ["upstream", "origin"].flatMap((remote) =>
    ["HEAD", "main", "master"].map((name) => `refs/remotes/${remote}/${name}`),
  );
  candidates.push("refs/heads/main", "refs/heads/master");
  const listing = await checkout.text("for-each-ref", "--format=%(refname) %(symref)", ...candidates);
  const found = new Map(listing.split("\n").map((line) => [line.split(" ")[0], line.trim().split(" ").at(-1)]));
  const ref = found.get(candidates.find((each) => found.has(each)));
  const name = ref?.replace(/^refs\/\w+\//, "");
  if (!ref || name === branch || name === upstream) return [];
  const [behind, ahead] = (await checkout.text("rev-list", "--count", "--left-right", `${ref}...HEAD`, "--")).split(
    "\t",
  );
  return [`Against ${name}: ${ahead} ahead and ${behind} behind.`];
}

function nextStep(
  state: WorkingState,
  operation: Operation | undefined,
  branch: string | undefined,
  inSubmodules: boolean,
): string {
  const finish = operation ? howToFinish(operation) : "commit";
  if (state.entries.some(({ kind }) => kind === "conflict"))
    return `see git-conflicts, resolve and git add each file, then ${finish}`;
  if (operation) return finish;
  if (!branch) return "git switch -c NAME to keep work made here, or git switch BRANCH";
  if (state.entries.length > 0) return "review with git-diff, then git-commit";
  if (inSubmodules) return "look into the submodules, with repo";
  if (state.headers.get("branch.oid") === "(initial)") return "add files, then git-commit";
  const { ahead, behind } = distance(state);
  if (behind > 0) return ahead > 0 ? "git pull --rebase (or merge), then git-push" : "git pull --ff-only";
  if (ahead > 0) return "git-push";
  return state.headers.has("branch.ab")
    ? "nothing, all is committed and pushed"
    : "all is committed; git-push publishes it";
}

function describe({ kind, staged, unstaged }: Entry): string {
  if (kind !== "tracked") return kind;
  const parts = [staged !== "." && `${CHANGES[staged]} (staged)`, unstaged !== "." && CHANGES[unstaged]];
  return parts.filter(Boolean).join(" then ");
}

function originOf(checkout: Checkout, { name, staged, unstaged }: Entry, committedAt: number): string[] {
  const real = checkout.realOf(name);
  const by = (bytes: Buffer | null, since: number): string[] => {
    const author = checkout.host.git.authorOf(real, versionOf(bytes), since);
    return author ? [author.sessionId ? `by session ${author.sessionId.slice(0, 8)}` : "by hearth batch"] : [];
  };
  if (staged === "D" || unstaged === "D") return by(null, committedAt);
  const stats = lstatSync(real, { throwIfNoEntry: false });
  if (!stats) return [];
  const bytes = stats.isFile() && stats.size <= LARGEST_ATTRIBUTED && readIfAllowed(real);
  return [ago(stats.mtimeMs), ...(bytes ? by(bytes, 0) : [])];
}

function readIfAllowed(real: string): Buffer | undefined {
  try {
    return readFileSync(real);
  } catch {
    return undefined;
  }
}

/** Each is asked as a checkout of its own, so that its config gets the same care. */
async function changedSubmodules(checkout: Checkout, top = checkout): Promise<string[]> {
  if (!existsSync(checkout.realOf(".gitmodules"))) return [];
  const lines: string[] = [];
  for (const record of await checkout.records("ls-files", "-z", "--stage")) {
    if (!record.startsWith("160000")) continue;
    const real = checkout.realOf(record.slice(record.indexOf("\t") + 1));
    const name = real.slice(top.root.length + 1);
    if (!top.admits(name) || !existsSync(join(real, ".git")) || lstatSync(real).isSymbolicLink()) continue;
    try {
      const inner = new Checkout(top.host, real);
      const { length } = (await workingState(inner)).entries;
      if (length > 0) lines.push(`${top.shown(name)}: ${plural(length, "change")} inside`);
      lines.push(...(await changedSubmodules(inner, top)));
    } catch (error) {
      lines.push(`${top.shown(name)}: ${messageOf(error)}`);
    }
  }
  return lines;
}
