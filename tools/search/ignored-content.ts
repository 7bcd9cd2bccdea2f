import { readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { slashed } from "../folder.ts";
import { isPresent } from "../sandbox/placeholders.ts";

const IGNORE_FILES = [".gitignore", ".ignore", ".rgignore"];
const LARGEST_IGNORE_FILE = 1024 * 1024;

/**
 * Whether a rule such as `out/*` ignores whatever is in this folder. ripgrep overrides the rule `out/` for a folder that
 * it is given, but goes on applying this kind.
 */
export async function isContentIgnored(folder: string): Promise<boolean> {
  for (let above = folder; ; above = dirname(above)) {
    const anyFile = slashed(relative(above, join(folder, "any")));
    for (const rule of IGNORE_FILES.flatMap((name) => catchAllRules(join(above, name)))) {
      const { globMatcher } = await import("./glob-matcher.ts");
      if (globMatcher([rule.includes("/") ? rule.replace(/^\//, "") : "**"])(anyFile)) return true;
    }
    if (dirname(above) === above || isPresent(join(above, ".git"))) return false;
  }
}

function catchAllRules(file: string): string[] {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST_IGNORE_FILE) return [];
    const rules = readFileSync(file, "utf8").split("\n");
    return rules.map((rule) => rule.trim()).filter((rule) => /^(?![#!])(?:[^(){}]{0,200}\/)?\*\*?$/.test(rule));
  } catch {
    // ripgrep passes over an ignore file that it cannot read, too.
    return [];
  }
}
