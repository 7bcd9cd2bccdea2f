import type { JsonObject } from "../../protocol/content/content.ts";
import type { StoppedBy, TurnStatus } from "../../protocol/content/event-parts.ts";
import { plural } from "../../protocol/text.ts";
import { ModelError } from "../providers/common/provider.ts";
import { compact, doesNotFit } from "./compaction/compact.ts";
import { askWithinWindow } from "./compaction/window.ts";
import { askForOutput, isFinished, lacksOutput, remindOfOutput } from "./output.ts";
import type { ModelParts } from "./model/ask.ts";
import { recordReply } from "./model/record-reply.ts";

export interface Ending {
  status: TurnStatus;
  reason?: string;
  stoppedBy?: StoppedBy;
}

export interface LoopParts extends ModelParts {
  /** The turn must set an output that fits this. */
  outputSchema?: JsonObject;
  /** Gives each call of the last reply that lacks one its result. */
  runOpenCalls(): Promise<void>;
  /** Appends a notice of the files that changed under the session, if any did. */
  takeNews(): Promise<void>;
  /** Appends the prompts that steer this turn. */
  takeSteering(): void;
  hasSteering(): boolean;
}

const NO_OUTPUT: Ending = {
  status: "failed",
  reason: "The model gave no output that fits the schema, though reminded.",
};

/** One turn. All of its state is in the transcript, so a turn that waited through a restart simply starts here again. */
export async function runLoop(parts: LoopParts): Promise<Ending> {
  const { turnId, transcript, settings, signal } = parts;
  let requests = transcript.all("assistant.message").filter((event) => event.turnId === turnId).length;
  let timesOutOfRoom = 0;
  let overflow: ModelError | undefined;
  let isPaused = false;

  for (;;) {
    await parts.runOpenCalls();
    signal.throwIfAborted();
    if (isFinished(parts) && !parts.hasSteering()) {
      if (!lacksOutput(parts)) return { status: "completed" };
      if (!remindOfOutput(parts)) return NO_OUTPUT;
    }
    if (timesOutOfRoom > 1 || (timesOutOfRoom === 1 && !(await compact(parts, "overflow"))))
      throw doesNotFit(parts, overflow);
    if (requests++ >= settings.maxIterations) {
      return stopped(
        `Stopped after ${plural(settings.maxIterations, "request")} (maxIterations). Prompt again to go on.`,
        "maxIterations",
      );
    }

    // A paused reply goes on only if nothing is said in between.
    if (!isPaused) await parts.takeNews();
    parts.takeSteering();
    askForOutput(parts);
    const reply = await askWithinWindow(parts);
    overflow = reply instanceof ModelError ? reply : undefined;
    timesOutOfRoom = reply instanceof ModelError || reply.stop === "context" ? timesOutOfRoom + 1 : 0;
    if (reply instanceof ModelError) continue;
    if (reply.stop === "refusal")
      return stopped(`The model refused: ${reply.refusal ?? "it gave no reason"}`, "refusal");
    recordReply(reply, parts);

    isPaused = reply.stop === "pause";
    const hasCalls = reply.blocks.some((block) => block.type === "tool_call");
    if (hasCalls || isPaused || reply.stop === "context" || parts.hasSteering()) continue;
    if (reply.stop === "length") {
      return stopped("The reply was cut at the output limit. Ask the model to go on, or raise maxTokens.", "maxTokens");
    }
    if (lacksOutput(parts)) {
      if (remindOfOutput(parts)) continue;
      return NO_OUTPUT;
    }
    // After tool calls a model may have nothing to add. As the whole of a turn, silence is no answer.
    if (requests === 1 && !reply.blocks.some((block) => block.type === "text" && block.text.trim())) {
      return stopped("The model's reply was empty. Prompt again, or choose another model.");
    }
    return { status: "completed" };
  }
}

/** A turn that only compacts. */
export async function runCompaction(parts: ModelParts, focus: string): Promise<Ending> {
  return (await compact(parts, "requested", { focus }))
    ? { status: "completed" }
    : stopped("There is nothing to compact.");
}

function stopped(reason: string, stoppedBy?: StoppedBy): Ending {
  return { status: "stopped", reason, stoppedBy };
}
