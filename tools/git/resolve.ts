import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { quote } from "../system-shell.ts";
import { defineTool, type ToolContext, ToolError } from "../tool.ts";
import { conflictedFiles, type Sides } from "./conflicts.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, literal, RepoField } from "./repository/checkout.ts";
import { type Block, blocksIn, rawLines } from "./repository/conflict-markers.ts";
import { howToFinish, operationIn } from "./repository/working-state.ts";

const MARK = "\xef\xbb\xbf";

const Side = z.enum(["ours", "theirs", "both"]);
type Side = z.infer<typeof Side>;

export const gitResolve = defineTool({
  name: "git_resolve",
  op: "git-resolve",
  args: ["path", "side", "block"],
  description: "Keep ours, theirs or both in a conflict. Without block, in all of the file's. It stages nothing.",
  level: "write",
  partOf: "edit_file",
  input: z.strictObject({ path: z.string().min(1), side: Side, block: z.int().min(1).optional(), repo: RepoField }),
  async prepare({ path, side, block, repo }, context: ToolContext<GitHost>) {
    const checkout = Checkout.at(context, repo);
    const name = checkout.nameOf(path);
    const place = context.folder.locate(checkout.realOf(name));
    const sides = (await conflictedFiles(checkout, name)).get(name);
    if (!sides) throw new ToolError(`${place.shown} is not in conflict. git-conflicts lists those that are.`);
    if (place.named || Object.values(sides).some(({ mode }) => !mode.startsWith("100")))
      throw new ToolError(`${place.shown} is a link or a submodule. Choose its side with git checkout.`);

    const before = context.files.read(place);
    const lines = before ? rawLines(before) : [];
    const blocks = blocksIn(lines, place.shown);
    const chosen = block ? blocks.slice(block - 1, block) : blocks;
    if (block && chosen.length === 0) throw new ToolError(`${place.shown} has ${plural(blocks.length, "block")}.`);
    const after = chosen.length > 0 ? keep(side, chosen, lines) : await wholeSide(checkout, sides, side, before);

    const left = blocks.length - chosen.length;
    const operation = await operationIn(checkout);
    const next =
      left > 0
        ? `${plural(left, "block")} left, numbered from 1 again.`
        : `Next: git add -- ${quote(literal(checkout.pathOf(name)))}, and once no conflict is left, ${operation ? howToFinish(operation) : "commit"}.`;
    return {
      summary: `resolve ${place.shown} with ${side}`,
      changes: [{ place, before, after, mode: side !== "both" && sides[side]?.mode === "100755" ? 0o755 : undefined }],
      execute: () => ({ text: `${after ? `Kept ${side} in` : "Removed"} ${place.shown}. ${next}`, outcome: side }),
    };
  },
});

function keep(side: Side, blocks: Block[], lines: string[]): Buffer {
  const parts: string[][] = [];
  let next = 0;
  for (const { start, base, separator, end } of blocks) {
    parts.push(lines.slice(next, start));
    if (side !== "theirs") parts.push(lines.slice(start + 1, base));
    if (side !== "ours") parts.push(lines.slice(separator + 1, end));
    next = end + 1;
  }
  // Where the first line is in conflict, each side has the byte-order mark.
  const [ours, theirs] = side === "both" && blocks[0]?.start === 0 ? parts.slice(1) : [];
  if (ours?.[0] && theirs?.[0]?.startsWith(MARK)) {
    theirs[0] = theirs[0].slice(MARK.length);
    if (!ours[0].startsWith(MARK)) ours[0] = MARK + ours[0];
  }
  return Buffer.from([...parts, lines.slice(next)].flat().join(""), "latin1");
}

/** For a binary file, or one that a side deleted. What is neither side's content is somebody's work, and stays. */
async function wholeSide(checkout: Checkout, sides: Sides, side: Side, now: Buffer | null): Promise<Buffer | null> {
  if (side === "both") throw new ToolError("The file has no conflict markers, so both cannot be kept. Choose one.");
  const [ours, theirs] = await Promise.all(
    [sides.ours, sides.theirs].map((blob) => blob && checkout.bytes(["cat-file", "blob", blob.id])),
  );
  const plain = (bytes?: Buffer | null) => bytes?.toString("latin1").replaceAll("\r\n", "\n");
  const wanted = side === "ours" ? ours : theirs;
  if (now && plain(now) !== plain(ours) && plain(now) !== plain(theirs))
    throw new ToolError("The file has no conflict markers and is neither side's. If it is resolved, git add it.");
  const isConverted = now && !ours?.equals(now) && !theirs?.equals(now);
  return isConverted && plain(now) === plain(wanted) ? now : (wanted ?? null);
}
