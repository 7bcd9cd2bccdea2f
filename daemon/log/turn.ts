import type { Caller } from "./caller.ts";
import type { Transcript } from "./transcript.ts";
import type { Turns } from "../sessions/turns.ts";
import type { Prompt } from "../store/prompts.ts";

export interface Turn {
  sessionId: string;
  turnId: string;
  prompt: Prompt;
  caller: Caller;
  transcript: Transcript;
  signal: AbortSignal;
  turns: Turns;
  /** Called each time the turn starts to wait for a person. */
  onWaiting(): void;
}
