import type { Prompt } from "../store/prompts.ts";
import type { Caller } from "./caller.ts";
import type { Transcript } from "./transcript.ts";

/** One prompt at work. */
export interface Turn {
  sessionId: string;
  turnId: string;
  prompt: Prompt;
  /** The source of the turn's key and environment. */
  caller: Caller;
  transcript: Transcript;
  signal: AbortSignal;
  rest: Rest;
}

/** How a turn waits without counting as work, so that it holds up no upgrade. */
export interface Rest {
  /** Whether the turn waits out a limit or an outage, since nobody is there to prompt again. */
  isPatient(): boolean;
  sleepUntil(at: number, reason: string): Promise<void>;
  /** Returns when the turn may take its next step. Only lasting work is ever held. */
  beforeStep(): Promise<void>;
}
