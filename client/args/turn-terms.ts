import type { Params } from "../../protocol/methods/methods.ts";
import type { FlagValues } from "./command.ts";
import { countFlag } from "./count-flag.ts";

/** What a script sets for one prompt, or for the prompts of one watch. Nothing here is saved as a setting. */
export const TERM_FLAGS = {
  allow: { value: "RULE", repeats: true, about: "Allow this without asking, such as 'bash(npm test)'; repeats" },
  deny: { value: "RULE", repeats: true, about: "Refuse this, whatever else allows it; repeats" },
  "max-iterations": { value: "N", about: "The most requests to the model in a turn" },
} as const;

export type Terms = NonNullable<Params<"session/prompt">["settings"]>;

export function termsOf(flags: FlagValues<typeof TERM_FLAGS>): Terms | undefined {
  const { allow, deny } = flags;
  const maxIterations = countFlag("max-iterations", flags["max-iterations"]);
  const terms: Terms = {
    ...((allow || deny) && { permissions: { allow, deny } }),
    ...(maxIterations && { maxIterations }),
  };
  return Object.keys(terms).length > 0 ? terms : undefined;
}
