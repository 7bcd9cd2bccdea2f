import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../protocol/errors.ts";
import { oneLine } from "../../../protocol/text.ts";
import { contains } from "../../../tools/folder.ts";
import { pathTest } from "../../approvals/path-rules.ts";
import { itemsOf, splitFrontMatter, switchOf } from "../../config/front-matter.ts";
import { entriesOf } from "../markdown-files.ts";
import type { Instruction, InstructionReader, Owner } from "./reader.ts";

const MOST_ENTRIES = 500;

/** An instruction file whose imports are not read yet. */
export interface Rule extends Instruction {
  owner: Owner;
  /** Absent if the rule always holds. */
  scope?: { globs: string[]; covers(real: string): boolean };
}

export interface RuleFolder {
  path: string;
  format: "claude" | "cursor";
  /** Where the rules' globs start. */
  base: string;
  owner: Owner;
}

/** The rules in a `.claude/rules` or `.cursor/rules`, and in the folders below it. */
export async function rulesIn(folder: RuleFolder, reader: InstructionReader): Promise<Rule[]> {
  const rules: Rule[] = [];
  const paths = existsSync(folder.path) ? [folder.path] : [];
  const entered = new Set<string>();
  for (const path of paths) {
    try {
      if (statSync(path).isDirectory()) {
        const real = reader.confine(path, folder.owner);
        const inner = entered.has(real) ? [] : entriesOf(path).map((entry) => join(path, entry));
        if (paths.length + inner.length > MOST_ENTRIES) throw new Error(`only ${MOST_ENTRIES} entries are looked at`);
        entered.add(real);
        paths.push(...inner);
      } else if (/\.mdc?$/.test(path)) {
        const saved = reader.read(path, folder.owner, () => folder.owner.confinedTo !== undefined);
        if (saved) rules.push(await ruleOf(path, saved, folder));
      }
    } catch (error) {
      reader.leaveOut(path, messageOf(error));
    }
  }
  return rules;
}

async function ruleOf(path: string, saved: string, { format, base, owner }: RuleFolder): Promise<Rule> {
  const { fields: written, body } = await splitFrontMatter(saved, "text");
  const fields: Record<string, unknown> = Object(written);
  const rule = { path, text: body.trim(), owner };
  if (switchOf(fields.alwaysApply)) return rule;
  const globs = itemsOf(fields.paths ?? fields.globs);
  if (globs.length > 0) return { ...rule, scope: { globs, covers: coverOf(globs, base) } };
  if (format === "claude" || (written === undefined && path.endsWith(".md"))) return rule;
  if (!fields.description)
    throw new Error("it has no alwaysApply, globs or description, so it holds only where you attach it with @");
  return { ...rule, text: `Read this file when your task fits: ${oneLine(String(fields.description), 1024)}` };
}

/** A glob with `!` in front makes an exception. */
function coverOf(globs: string[], root: string): (real: string) => boolean {
  const testOf = (glob: string) => pathTest(glob.replace(/^!?\/?/, ""), { root, userHome: undefined }, false);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(testOf);
  const excepted = globs.filter((glob) => glob.startsWith("!")).map(testOf);
  return (real) => {
    const place = { real, shown: real, inside: true };
    return contains(root, real) && wanted.some((covers) => covers(place)) && !excepted.some((covers) => covers(place));
  };
}
