import type { Ending } from "../log/ending.ts";
import type { Reply } from "../providers/common/provider.ts";
import { Window } from "./compaction/window.ts";
import type { TurnContext } from "./context.ts";
import { decide } from "./decide.ts";
import { askModel } from "./model/ask.ts";
import { recordReply } from "./model/record-reply.ts";
import { buildRequest } from "./request.ts";

/** The agent. All that lasts is in the transcript, so a turn that waited through a restart simply starts here again. */
export async function runLoop(turn: TurnContext): Promise<Ending> {
  const window = new Window(turn);
  let reply: Reply | undefined;
  let ending = await takeUp(turn);

  while (!ending) {
    // 1. Build the request from the log, compacting it if it would not fit.
    const request = await buildRequest(turn, window, reply);

    // 2. Ask the model. After an overflow there is no reply, and the next request is smaller.
    const answer = await askModel(request, turn).catch((error: unknown) => window.refused(error));
    if (!answer) continue;

    // 3. Record the reply.
    reply = window.accepted(answer, request);
    recordReply(reply, turn);

    // 4. Run its calls.
    await turn.runOpenCalls();

    // 5. Decide whether to stop.
    ending = await decide(turn, reply);
  }
  return ending;
}

/** After a restart, the last reply may still have calls to run. */
async function takeUp(turn: TurnContext): Promise<Ending | undefined> {
  await turn.runOpenCalls();
  return decide(turn, undefined);
}
