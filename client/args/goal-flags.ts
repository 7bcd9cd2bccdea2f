import type { Params } from "../../protocol/methods/methods.ts";
import { dollarsFlag, durationFlag } from "./amounts.ts";
import { type FlagValues, UsageError } from "./command.ts";
import { countFlag } from "./count-flag.ts";

export const GOAL_FLAGS = {
  until: { value: "CMD", about: "Go on until this shell command passes" },
  tries: { value: "N", about: "With --until: how often the check may run" },
  budget: { value: "USD", about: "With --until: the most that the goal may cost" },
  timeout: { value: "DURATION", about: "With --until: give up after this long, such as 90s, 30m or 2h" },
} as const;

/** The goal that the flags ask for. The daemon fills in the limits that are left out. */
export function goalOf(flags: FlagValues<typeof GOAL_FLAGS>): Params<"session/prompt">["until"] {
  const { until: command } = flags;
  if (command === undefined) {
    const stray = (["tries", "budget", "timeout"] as const).find((limit) => flags[limit] !== undefined);
    if (stray) throw new UsageError(`--${stray} limits a goal, so it needs --until CMD.`);
    return undefined;
  }
  if (!command.trim()) throw new UsageError("--until needs a command, such as: --until 'npm test'");
  return {
    command,
    tries: countFlag("tries", flags.tries),
    budgetUsd: dollarsFlag("budget", flags.budget),
    timeoutSeconds: durationFlag("timeout", flags.timeout),
  };
}
