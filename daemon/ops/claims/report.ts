import { messageOf } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import { linesWithin } from "../../../tools/budget.ts";
import type { Place } from "../../../tools/folder.ts";
import { pacer } from "../../../tools/pace.ts";
import { decodeText, isBinary } from "../../../tools/text/encoding.ts";
import { type ToolContext, ToolError, type ToolOutput } from "../../../tools/tool.ts";
import { findOp, type OpHost } from "../built-in/op.ts";
import { type Claim, claimsIn } from "./find.ts";
import { broken, type Finding, HOLDS, unsure } from "./finding.ts";
import { issueJudge } from "./issues.ts";
import { Paths } from "./paths.ts";

const LARGEST_DOCUMENT = 2 ** 20;

/** A tally, then each claim that does not plainly hold, the broken ones first. */
export async function reportClaims(place: Place, context: ToolContext<OpHost>): Promise<ToolOutput> {
  const bytes = context.files.read(place);
  if (!bytes) throw new ToolError(`${place.shown} does not exist.`);
  if (isBinary(bytes) || bytes.length > LARGEST_DOCUMENT)
    throw new ToolError(`${place.shown} is no text of up to 1 MiB.`);
  const document = decodeText(bytes);
  const paths = new Paths(place, context);
  const judgeIssue = issueJudge(context);
  const judge = async (claim: Claim): Promise<Finding> => {
    if (claim.kind === "issue") return judgeIssue(claim);
    if (claim.kind !== "op") return paths.judge(claim);
    if (findOp(context.ops, claim.name)) return HOLDS;
    if (context.project().heldBack.ops.some(({ name }) => name === claim.name))
      return unsure("it needs `hearth trust`");
    const isExample = claim.isExample || document.includes(`"${claim.name}":`);
    return isExample ? unsure("it may be an example of a custom op") : broken("there is no such op");
  };

  const lines: Record<Finding["state"], string[]> = { broken: [], "could not tell": [], holds: [] };
  const pace = pacer(context.signal);
  for (const claim of claimsIn(document)) {
    await pace();
    const { state, why } = await judge(claim).catch((error: unknown) => unsure(oneLine(messageOf(error), 200)));
    lines[state].push(`${place.shown}:${claim.line}: ${state}: ${claim.text}: ${why}`);
  }
  const outcome = `${lines.holds.length} hold, ${lines.broken.length} broken, ${lines["could not tell"].length} could not tell`;
  const doubted = [...lines.broken, ...lines["could not tell"]];
  const shown = linesWithin(doubted, context.budget);
  if (shown.length < doubted.length) shown.push(`[${doubted.length - shown.length} more. Raise the budget for them.]`);
  return { text: [outcome, ...shown].join("\n"), outcome, ok: lines.broken.length === 0 };
}
