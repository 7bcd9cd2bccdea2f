import type { Ending, Verdict } from "../log/ending.ts";
import { stopped } from "../log/ending.ts";
import type { Reply } from "../providers/common/provider.ts";
import { checkForLoop } from "./checks/loops.ts";
import { failedTests, hasCalls, openPlan, silence, writtenCall } from "./checks/quitting.ts";
import type { TurnContext } from "./context.ts";
import { isFinished, lacksOutput, remindOfOutput } from "./output.ts";

type Check = (turn: TurnContext, reply: Reply | undefined) => Verdict | Promise<Verdict>;

/** What may keep a turn from completing when the model would stop, in order. */
const CHECKS: readonly Check[] = [
  steering,
  cutReply,
  writtenCall,
  missingOutput,
  goal,
  silence,
  failedTests,
  openPlan,
  stopHooks,
  planChoice,
];

/** Returns how the turn ends, or nothing if it goes on. Without a reply, the turn is being taken up. */
export async function decide(turn: TurnContext, reply: Reply | undefined): Promise<Ending | undefined> {
  turn.signal.throwIfAborted();
  const isAtPlan = !reply && turn.planEnding.wasOffered();
  if (!isAtPlan && !wouldStop(turn, reply)) return turn.hasSteering() ? undefined : checkForLoop(turn);
  for (const check of isAtPlan ? [goal, planChoice, steering] : CHECKS) {
    const verdict = await check(turn, reply);
    if (verdict) return verdict === "go on" ? undefined : verdict;
  }
  return { status: "completed" };
}

function wouldStop(turn: TurnContext, reply: Reply | undefined): boolean {
  if (!reply) return isFinished(turn) || hasSaidItsLast(turn);
  if (hasCalls(reply)) return isFinished(turn);
  return reply.stop !== "pause" && reply.stop !== "context";
}

/** Whether a turn that is taken up had got as far as a reply with no calls. */
function hasSaidItsLast({ transcript, turnId }: TurnContext): boolean {
  const last = transcript.events.findLast(({ type }) =>
    /^(user\.message|assistant\.message|context\.added)$/.test(type),
  );
  return last?.type === "assistant.message" && last.turnId === turnId && !hasCalls(last);
}

function steering(turn: TurnContext): Verdict {
  return turn.hasSteering() ? "go on" : undefined;
}

function stopHooks(turn: TurnContext): Promise<Verdict> {
  return turn.wouldStop();
}

async function planChoice(turn: TurnContext): Promise<Verdict> {
  return (await turn.planEnding.offer(turn)) ? "go on" : undefined;
}

function cutReply(_turn: TurnContext, reply: Reply | undefined): Verdict {
  if (reply?.stop !== "length" || hasCalls(reply)) return undefined;
  return stopped("The reply was cut at the output limit. Ask the model to go on, or raise maxTokens.", "maxTokens");
}

function missingOutput(turn: TurnContext): Verdict {
  if (!lacksOutput(turn)) return undefined;
  if (remindOfOutput(turn)) return "go on";
  return { status: "failed", reason: "The model gave no output that fits the schema, though reminded." };
}

/** A goal's check has the last word, so the reminders after it are for turns without one. */
async function goal(turn: TurnContext): Promise<Verdict> {
  return turn.checkGoal && ((await stopHooks(turn)) ?? (await planChoice(turn)) ?? turn.checkGoal());
}
