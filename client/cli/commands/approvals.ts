import { HearthError } from "../../../protocol/errors.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { approvalLines } from "../../display/approval.ts";
import { shortId } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import { styleFor } from "../../display/style.ts";
import type { Approval, Hearth } from "../../sdk/index.ts";
import { note, print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth approvals [ID]",
  details:
    "Shows each open request of every session, with its diff or command. With ID, shows that one, and all of its diff.",
  example: "hearth approvals --json | jq -r '.[].approvalId'",
  flags: { session: { short: "s", value: "ID", about: "Only that session's" }, json: { about: "Print a JSON array" } },
  words: [0, 1],
  run: ([id], flags) =>
    withHearth(async (hearth) => {
      const open = await hearth.call("approval/list", { sessionId: flags.session });
      const approvals = id === undefined ? open.approvals : [await inFull(hearth, id, open.approvals)];
      if (flags.json) printJson(approvals);
      else if (approvals.length === 0) note("Nothing is waiting for an answer.");
      else print((await Promise.all(approvals.map((approval) => describe(hearth, approval)))).join("\n\n"));
      return EXIT.done;
    }),
});

async function inFull(hearth: Hearth, approvalId: string, open: Approval[]): Promise<Approval> {
  const { text, parts } = await hearth.call("approval/diff", { approvalId });
  const found = open.find((approval) => approval.approvalId.startsWith(approvalId));
  if (!found) throw new HearthError("NotFound", `Approval ${approvalId} is of another session. Leave out --session.`);
  let diff = text;
  for (let part = 2; part <= parts; part++) diff += (await hearth.call("approval/diff", { approvalId, part })).text;
  return { ...found, diff: diff || undefined, isDiffCut: undefined };
}

async function describe(hearth: Hearth, approval: Approval): Promise<string> {
  const style = styleFor(process.stdout);
  const { sessionId, title, cwd } = await hearth.call("session/get", { sessionId: approval.sessionId });
  const id = shortId(approval.approvalId);
  return [
    `${style.bold(id)}  ${style.dim(printableLine(`session ${shortId(sessionId)} in ${cwd}: ${title}`))}`,
    ...approvalLines(approval, style),
    style.dim(`hearth approve ${id}${approval.question ? " ANSWER" : ""} · hearth deny ${id} [FEEDBACK]`),
  ].join("\n");
}
