import type { Attempt } from "../../../protocol/content/worktree.ts";
import { columns, oneLine, plural } from "../../../protocol/text.ts";
import { costText } from "../../display/cost.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { span } from "../../display/time.ts";
import type { Hearth, Result } from "../../sdk/index.ts";
import { print, printJson } from "../io/output.ts";

type Comparison = Result<"attempts/get">;

/** Prints the attempts of which that session is one. The outcomes that it shows count as seen. */
export async function showComparison(hearth: Hearth, sessionId: string, json = false): Promise<Comparison> {
  const comparison = await hearth.call("attempts/get", { sessionId });
  if (json) printJson(comparison);
  else print([table(comparison), ...remarks(comparison.attempts), "", ...verdict(comparison)].join("\n"));
  await Promise.all(comparison.attempts.filter(({ status }) => status).map((each) => hearth.markSeen(each.sessionId)));
  return comparison;
}

function table({ attempts, best }: Comparison): string {
  const rows = attempts.map((attempt) => [
    `${attempt.sessionId === best?.sessionId ? "*" : " "} ${shortId(attempt.sessionId)}`,
    printableLine(attempt.model),
    passedText(attempt),
    `${plural(attempt.files, "file")} +${attempt.added} -${attempt.removed}`,
    attempt.testsTouched.length > 0 ? `${attempt.testsTouched.length} touched` : "intact",
    costText(attempt.cost),
    span(attempt.ms),
  ]);
  return columns([["  ID", "MODEL", "PASSED", "DIFF", "TESTS", "COST", "TIME"], ...rows]);
}

function passedText({ passed, status }: Attempt): string {
  if (!status) return "not yet";
  return passed ? "yes" : "no";
}

function remarks(attempts: Attempt[]): string[] {
  const lines = attempts.flatMap(({ sessionId, testsTouched, passed, reason, status, worktree }) =>
    [
      testsTouched.length > 0 && `touched ${oneLine(testsTouched.join(", "), 200)}`,
      status && !passed && `did not pass: ${oneLine(reason ?? status, 200)}`,
      worktree !== "open" && `was ${worktree}`,
    ].flatMap((remark) => (remark ? printableLine(`${shortId(sessionId)} ${remark}`) : [])),
  );
  return lines.length > 0 ? ["", ...lines] : [];
}

function verdict({ attempts, best, command }: Comparison): string[] {
  const working = attempts.filter(({ status }) => !status).length;
  if (working > 0) return [`${working} of ${attempts.length} still at work. Watch them with: hearth ps`];
  const open = attempts.filter(({ worktree }) => worktree === "open").map(({ sessionId }) => shortId(sessionId));
  const chosen = best && shortId(best.sessionId);
  const canLand = chosen && open.includes(chosen) && !attempts.some(({ worktree }) => worktree === "landed");
  const none = attempts.some(({ passed }) => passed) ? "attempt that is left" : "attempt";
  const others = canLand ? open.filter((id) => id !== chosen) : open;
  return [
    printableLine(best ? `Best: ${chosen}. ${best.reason}` : `No ${none} passed: ${oneLine(command, 200)}`),
    ...(canLand ? [chosen] : others.slice(0, 1)).map((id) => `  hearth diff ${id}`),
    ...(canLand ? [`  hearth land ${chosen}`] : []),
    ...others.map((id) => `  hearth discard ${id}`),
  ];
}
