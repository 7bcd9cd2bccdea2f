import type { JsonObject } from "../../protocol/content/content.ts";
import type { Ending } from "../log/ending.ts";
import type { ModelContext } from "./model/ask.ts";

/** All that the loop is given. `turn/context.ts` builds it. */
export interface TurnContext extends ModelContext {
  /** The turn must set an output that fits this schema. */
  outputSchema?: JsonObject;
  /** Gives a result to each call of the last reply that lacks one. */
  runOpenCalls(): Promise<void>;
  /** Tells the model what has changed under it, such as files or the mode. */
  takeNews(): Promise<void>;
  /** Appends the prompts that steer this turn. */
  takeSteering(): void;
  hasSteering(): boolean;
  /** Runs the user's `turnEnd` hooks. */
  onEnding(ending: Ending): Promise<void>;
}
