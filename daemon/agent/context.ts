import type { JsonObject } from "../../protocol/content/content.ts";
import type { Ending, Verdict } from "../log/ending.ts";
import type { ModelContext } from "./model/ask.ts";

/** The user's choice at the end of a plan. */
export interface PlanEnding {
  /** For the last reply, as when the turn waited for the answer through a restart. */
  wasOffered(): boolean;
  /** Returns whether the turn goes on. Outside plan mode nothing is asked. */
  offer(turn: ModelContext): Promise<boolean>;
}

/** All that the loop is given. `turn/context.ts` builds it. */
export interface TurnContext extends ModelContext {
  /** The turn must set an output that fits this schema. */
  outputSchema?: JsonObject;
  planEnding: PlanEnding;
  /** Gives a result to each call of the last reply that lacks one. */
  runOpenCalls(): Promise<void>;
  /** Tells the model what has changed under it, such as files or the mode. */
  takeNews(): Promise<void>;
  /** Appends the prompts that steer this turn. */
  takeSteering(): Promise<void>;
  hasSteering(): boolean;
  /** Runs the check of the turn's goal, if it has one. */
  checkGoal?(): Promise<Verdict>;
  /** Runs the user's `stop` hooks, which may send the model back. */
  wouldStop(): Promise<Verdict>;
  /** Runs the user's `turnEnd` hooks. */
  onEnding(ending: Ending): Promise<void>;
}
