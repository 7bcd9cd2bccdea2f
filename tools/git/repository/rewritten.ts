import { ToolError } from "../../tool.ts";
import { type Checkout, literal } from "./checkout.ts";
import { PLAIN_DIFF } from "./read-git.ts";

const MOST_COMMITS = 300;
/** More paths would not fit on every system's command line. */
const MOST_PATH_CHARACTERS = 20_000;
/** With no context, a change reads the same after the lines around it have changed. */
const BARE_PATCH = [...PLAIN_DIFF, "-p", "-U0", "--inter-hunk-context=0", "--no-renames", "--full-index"];

/**
 * How the work of `head` came into `base` under other commit ids, if it did. It writes no object, and looks only at the
 * base's latest commits to the same files. What is too large to compare counts as not merged.
 */
export async function rewrittenInto(
  checkout: Checkout,
  head: string,
  base: string,
): Promise<"squashed" | "rebased" | undefined> {
  try {
    return await compare(checkout, head, base);
  } catch (error) {
    if (error instanceof ToolError && !checkout.host.signal?.aborted) return undefined;
    throw error;
  }
}

async function compare(checkout: Checkout, head: string, base: string): Promise<"squashed" | "rebased" | undefined> {
  const fork = await checkout.find("merge-base", head, base);
  if (!fork || fork === base) return undefined;
  const namesFrom = (from: string) =>
    checkout.records("diff", ...PLAIN_DIFF, "--name-only", "--no-renames", "-z", from, head, "--");
  const names = await namesFrom(fork);
  if (names.length === 0) return undefined;
  // A name that is not UTF-8 would match nothing as a path.
  const canName = names.join(" ").length <= MOST_PATH_CHARACTERS && !names.join().includes("\ufffd");
  const paths = ["--", ...(canName ? names.map(literal) : [])];
  const changes = async (...args: string[]): Promise<string[]> =>
    (await checkout.bytes([...args, ...BARE_PATCH, ...paths]))
      .toString("latin1")
      .split(/^\0$/m)
      .map(placeless)
      .filter(Boolean);
  const commitsIn = (range: string) =>
    changes(
      "log",
      `--max-count=${MOST_COMMITS}`,
      "--no-merges",
      "--no-follow",
      "--full-history",
      "--format=%x00",
      range,
    );

  const [[whole], own, theirs, merges, differing] = await Promise.all([
    changes("diff", fork, head),
    commitsIn(`${base}..${head}`),
    commitsIn(`${head}..${base}`),
    checkout.text("rev-list", "--merges", "--max-count=1", `${base}..${head}`, "--"),
    namesFrom(base).then((all) => new Set(all)),
  ]);
  if (whole && theirs.includes(whole)) return "squashed";
  const isKnown = !merges && own.length > 0 && own.length < MOST_COMMITS;
  if (isKnown && own.every((change) => takeFrom(theirs, change))) return "rebased";
  return names.some((name) => differing.has(name)) ? undefined : "squashed";
}

/** A patch without what tells where it applied. A binary file's ids stay, since they are all that it has. */
function placeless(patch: string): string {
  return patch.replace(/(?<=\n)(index [^\n]*\n(?!Binary)|@@ [^\n]*\n)/g, "").replace(/^\n+|\n+$/g, "");
}

function takeFrom(changes: string[], change: string): boolean {
  const index = changes.indexOf(change);
  return index >= 0 && changes.splice(index, 1).length > 0;
}
