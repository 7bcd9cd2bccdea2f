import { readdirSync } from "node:fs";
import type { Folder } from "../folder.ts";
import { WILDCARD } from "../syntax/wildcard.ts";
import { freePath } from "./paths.ts";

/**
 * The paths that match a word with wildcards, as the shell finds them. Gives nothing unless
 * the wildcards stand in the last name of a path, and no match could be taken for an option.
 */
export function expand(word: string, from: string, folder: Folder): string[] | undefined {
  const cut = word.lastIndexOf("/") + 1;
  const [parent, last] = [word.slice(0, cut), word.slice(cut)];
  // In some shells `.*` matches `..`.
  const real = !parent.includes(WILDCARD) && !last.startsWith(".") && freePath(parent, from, folder);
  if (!real) return undefined;
  const names = readdirSync(real).filter((name) => !name.startsWith("."));
  if (names.some((name) => /[\p{Cc}\\\ufffd]/u.test(name))) return undefined;
  const paths = names.filter((name) => matches(name, last)).map((name) => parent + name);
  return paths.some((path) => /^[-+!(),]/.test(path)) ? undefined : paths;
}

/** A glob library would give a meaning to other characters than the star, and so could miss a match of the shell's. */
function matches(name: string, pattern: string): boolean {
  const [first = "", ...pieces] = pattern.split(WILDCARD);
  const last = pieces.pop() ?? "";
  let end = first.length;
  for (const piece of pieces) {
    const start = name.indexOf(piece, end);
    if (start === -1) return false;
    end = start + piece.length;
  }
  return name.startsWith(first) && name.slice(end).endsWith(last);
}
