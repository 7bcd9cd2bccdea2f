import { EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import type { Decision } from "../../sdk/index.ts";
import { note } from "../io/output.ts";

export async function answer(
  decision: Decision,
  [approvalId = "", ...words]: string[],
  project?: boolean,
): Promise<number> {
  const feedback = words.join(" ") || undefined;
  const { sessionId } = await withHearth((hearth) =>
    hearth.call("approval/answer", { approvalId, decision, feedback, project }),
  );
  note(
    `${decision === "deny" ? "Denied" : feedback ? "Answered" : "Allowed"}. Follow the turn with: hearth attach ${shortId(sessionId)}`,
  );
  return EXIT.done;
}
