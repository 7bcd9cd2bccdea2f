import { statSync } from "node:fs";
import type { Params } from "../../protocol/methods/methods.ts";
import { type FlagValues, UsageError } from "./command.ts";
import { countFlag } from "./count-flag.ts";
import { typedPath } from "./typed-path.ts";

/** What a script sets for one prompt, or for the prompts of one watch. Nothing here is saved as a setting. */
export const TERM_FLAGS = {
  allow: { value: "RULE", repeats: true, about: "Allow this without asking, such as 'bash(npm test)'; repeats" },
  deny: { value: "RULE", repeats: true, about: "Refuse this, whatever else allows it; repeats" },
  "max-iterations": { value: "N", about: "The most requests to the model in a turn" },
  "add-dir": { value: "DIR", repeats: true, about: "Treat this folder as inside the working folder; repeats" },
  "append-system-prompt": { value: "TEXT", about: "Add this to the system prompt" },
} as const;

export type Terms = NonNullable<Params<"session/prompt">["settings"]>;

export function termsOf(flags: FlagValues<typeof TERM_FLAGS>): Terms | undefined {
  const { allow, deny, "add-dir": folders, "append-system-prompt": appendSystemPrompt } = flags;
  const maxIterations = countFlag("max-iterations", flags["max-iterations"]);
  const terms: Terms = {
    ...((allow || deny) && { permissions: { allow, deny } }),
    ...(maxIterations && { maxIterations }),
    ...(folders && { addDirs: folders.map(existingFolder) }),
    ...(appendSystemPrompt && { appendSystemPrompt }),
  };
  return Object.keys(terms).length > 0 ? terms : undefined;
}

function existingFolder(typed: string): string {
  const path = typedPath(typed);
  if (!typed || !statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`--add-dir needs a folder that exists, and "${typed}" is none.`);
  return path;
}
