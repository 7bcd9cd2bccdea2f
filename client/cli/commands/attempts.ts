import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import type { Hearth } from "../../sdk/index.ts";
import { showComparison } from "../attempts/comparison.ts";

export const command = defineCommand({
  usage: "hearth attempts [ID]",
  details: "ID is the session of any one attempt. Without it, this takes the project's latest that are still open.",
  example: "hearth attempts --json | jq -r .best.sessionId",
  flags: { json: { about: "Print a JSON object" } },
  completes: ["sessions"],
  words: [0, 1],
  run: ([id], { json }) =>
    withHearth(async (hearth) => {
      await showComparison(hearth, id ?? (await latestAttempt(hearth)), json);
      return EXIT.done;
    }),
});

async function latestAttempt(hearth: Hearth): Promise<string> {
  const { sessions } = await hearth.call("session/list", { cwd: process.cwd(), inWorktree: true, limit: 1000 });
  const latest = sessions.find(({ worktree }) => worktree?.groupId);
  if (!latest)
    throw new Error(
      "This project has no open attempts. Give the id of one, or start some with: hearth run --best-of N",
    );
  return latest.sessionId;
}
