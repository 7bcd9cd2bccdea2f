import { UsageError } from "./command.ts";

export function countFlag(flag: string, typed: string | undefined, least = 1): number | undefined {
  if (typed !== undefined && !(/^\d+$/.test(typed) && Number(typed) >= least))
    throw new UsageError(`--${flag} must be a whole number ${least === 1 ? "above 0" : `of at least ${least}`}.`);
  return typed === undefined ? undefined : Number(typed);
}
