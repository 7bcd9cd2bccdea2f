import { GOAL_FLAGS } from "./goal-flags.ts";
import { TURN_FLAGS } from "./turn-flags.ts";
import { TERM_FLAGS } from "./turn-terms.ts";

export const RUN_FLAGS = {
  ...TURN_FLAGS,
  ...GOAL_FLAGS,
  ...TERM_FLAGS,
  image: { value: "FILE", repeats: true, about: "Attach an image; give it again for more" },
  detach: { short: "d", about: "Print the session's id and leave the turn running" },
  steer: { about: "If a turn is under way, join it at its next step instead of queueing" },
  "output-schema": { value: "FILE", about: "Print only a JSON value that fits this JSON Schema" },
  json: { about: "Print the turn's events as JSON lines" },
} as const;
