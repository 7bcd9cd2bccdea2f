// Where instruction files are kept, and which of them takes another's place.
import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { checkoutOf } from "../../config/files/checkout.ts";
import { homesOf } from "../../config/other-tools/homes.ts";
import type { Where } from "../markdown-files.ts";
import type { InstructionReader, Owner } from "./reader.ts";
import { type Rule, rulesIn } from "./rules.ts";

const MAIN_NAMES = ["HEARTH.md", "AGENTS.md", "CLAUDE.md"];
const AGENTS_NAMES = ["AGENTS.override.md", "AGENTS.md", "agents.md"];
const LOCAL_NAME = "CLAUDE.local.md";

export class Places {
  constructor(
    private readonly where: Where,
    /** The top of the checkout. */
    private readonly root: string,
    private readonly reader: InstructionReader,
  ) {}

  async ofUser(): Promise<Rule[]> {
    const { home, env, settings } = this.where;
    const own = this.mainFiles(home, {});
    if (!settings.otherTools) return own;
    const { claude, codex } = homesOf(env);
    const rules = claude && { path: join(claude, "rules"), format: "claude" as const, base: this.root, owner: {} };
    return [
      ...own,
      ...(codex ? this.firstOf(codex, AGENTS_NAMES, {}) : []),
      ...(claude ? this.firstOf(claude, ["CLAUDE.md"], {}) : []),
      ...(rules ? await rulesIn(rules, this.reader) : []),
    ];
  }

  /** Those of one folder of the project. */
  async inFolder(base: string): Promise<Rule[]> {
    const owner = { confinedTo: this.root };
    const main = this.mainFiles(base, owner);
    if (!this.where.settings.otherTools) return main;
    const rules = (format: "claude" | "cursor") =>
      rulesIn({ path: join(base, `.${format}`, "rules"), format, base, owner }, this.reader);
    return [
      ...main,
      ...[join(".claude", "CLAUDE.md"), LOCAL_NAME].flatMap((name) => this.firstOf(base, [name], owner)),
      ...this.localOfMainCheckout(base),
      ...(await rules("claude")),
      ...(await rules("cursor")),
      ...this.firstOf(base, [".cursorrules"], owner),
    ];
  }

  private mainFiles(folder: string, owner: Owner): Rule[] {
    if (!this.where.settings.otherTools) return this.firstOf(folder, MAIN_NAMES, owner);
    const own = this.firstOf(folder, ["HEARTH.md"], owner);
    if (own.length === 0) return [AGENTS_NAMES, ["CLAUDE.md"]].flatMap((names) => this.firstOf(folder, names, owner));
    this.nameHidden(folder, [...AGENTS_NAMES, "CLAUDE.md"], own);
    return own;
  }

  /** Git ignores the file, so a worktree has no copy of it. */
  private localOfMainCheckout(folder: string): Rule[] {
    if (existsSync(join(folder, LOCAL_NAME))) return [];
    const { project } = checkoutOf(this.root);
    if (project === this.root) return [];
    return this.firstOf(join(project, relative(this.root, folder)), [LOCAL_NAME], { confinedTo: project });
  }

  /** The first of the names that is not blank. */
  private firstOf(folder: string, names: string[], owner: Owner): Rule[] {
    // A rule against reading is not meant for the instructions themselves, but holds for what they link to.
    const isScreened = (real: string): boolean =>
      owner.confinedTo !== undefined && !MAIN_NAMES.includes(basename(real));
    for (const [index, name] of names.entries()) {
      const path = join(folder, name);
      const text = this.reader.read(path, owner, isScreened);
      if (text === "") continue;
      const found = text ? [{ path, text, owner }] : [];
      if (this.where.settings.otherTools) this.nameHidden(folder, names.slice(index + 1), found);
      return found;
    }
    return [];
  }

  private nameHidden(folder: string, names: string[], [first]: Rule[]): void {
    if (!first) return;
    // One file may go by several names: through links, or where the file system ignores case.
    const texts = new Set(["", first.text]);
    for (const name of names.filter((each) => !first.text.includes(`@${each}`))) {
      const text = this.reader.read(join(folder, name), first.owner, () => false) ?? "";
      if (!texts.has(text))
        this.reader.leaveOut(
          join(folder, name),
          `${basename(first.path)} takes its place. Add @${name} there to use both`,
        );
      texts.add(text);
    }
  }
}
