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
}
