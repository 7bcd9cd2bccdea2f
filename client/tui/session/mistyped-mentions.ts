import { existsSync } from "node:fs";
import { looksLikePath, mentionsIn, outsideCode } from "../../../protocol/content/mentions.ts";
import { typedPath } from "../../args/typed-path.ts";

/** Each `@path` that is meant as a file, by its ending or its first folder, and names none. */
export function mistypedMentions(cwd: string, typed: string): string[] {
  const exists = (name: string): boolean => existsSync(typedPath(name, cwd));
  const isMeant = (name: string): boolean =>
    looksLikePath(name) || (/^[^/:]+\//.test(name) && exists(name.replace(/\/.*/, "")));
  const missing = mentionsIn(outsideCode(typed)).flatMap((names) => (names.some(exists) ? [] : names.slice(-1)));
  return [...new Set(missing.filter(isMeant))];
}
