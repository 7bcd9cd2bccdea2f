import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { looksLikePath, mentionsIn, outsideCode } from "../../../protocol/content/mentions.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { readWhole } from "../../../tools/changes/overlay.ts";
import { contains, realPathOf } from "../../../tools/folder.ts";
import { decodeText } from "../../../tools/text/encoding.ts";

const DEEPEST_IMPORT = 5;
const MOST_FILES = 300;

export interface Instruction {
  path: string;
  text: string;
}

/** Whose a file is. */
export interface Owner {
  /** The checkout that a repository's file, and all that it imports, must lie in. Absent for the user's own. */
  confinedTo?: string;
}

export interface ReaderParts {
  userHome: string | undefined;
  followsImports: boolean;
  /** Why the model may not be given a file unasked, if it may not. */
  refusal(path: string, real: string): string | undefined;
}

/** Reads instruction files with their imports, and gives each text once. */
export class InstructionReader {
  /** What was found and not used, each with its reason. */
  readonly warnings = new Set<string>();
  private readonly given = new Set<string>();
  private filesRead = 0;

  constructor(private readonly parts: ReaderParts) {}

  leaveOut(what: string, reason: string): void {
    this.warnings.add(`Left out ${what}: ${reason}`);
  }

  /** Throws if the path leads out of a repository, which must not get one of the user's private files sent by a link. */
  confine(path: string, { confinedTo }: Owner): string {
    const real = realPathOf(path);
    if (!confinedTo || contains(confinedTo, real)) return real;
    throw new Error(`it is ${contains(confinedTo, path) ? "a link to a file " : ""}outside the project`);
  }

  /** Empty for a file that is absent or blank, and nothing for one that is left out. */
  read(path: string, owner: Owner, isScreened: (real: string) => boolean, shown = path): string | undefined {
    if (!existsSync(path)) return "";
    try {
      const real = this.confine(path, owner);
      const refusal = isScreened(real) && this.parts.refusal(path, real);
      if (refusal) throw new Error(refusal);
      if (++this.filesRead > MOST_FILES) throw new Error(`only ${MOST_FILES} instruction files are read`);
      const text = decodeText(readWhole({ real, shown: path }) ?? Buffer.alloc(0));
      if (text.includes("\0")) throw new Error("it is not text");
      return text.replaceAll("\r\n", "\n").trim();
    } catch (error) {
      this.leaveOut(shown, messageOf(error));
      return undefined;
    }
  }

  /** The file and then what it imports, without any text that was given before. That also ends a cycle. */
  withImports(file: Instruction, owner: Owner, depth = 0): Instruction[] {
    if (!file.text || this.given.has(file.text)) return [];
    this.given.add(file.text);
    if (!this.parts.followsImports || !file.text.includes("@")) return [file];
    const imported = this.importsOf(file, owner).flatMap((path) => {
      const shown = `${path}, which ${file.path} imports`;
      if (depth === DEEPEST_IMPORT) {
        this.leaveOut(shown, `imports go only ${DEEPEST_IMPORT} deep`);
        return [];
      }
      return this.withImports({ path, text: this.read(path, owner, () => true, shown) ?? "" }, owner, depth + 1);
    });
    return [file, ...imported];
  }

  private importsOf({ path, text }: Instruction, { confinedTo }: Owner): string[] {
    // Cursor's rules name files from the top of the project.
    const starts = [dirname(realPathOf(path)), ...(confinedTo && path.endsWith(".mdc") ? [confinedTo] : [])];
    const paths = mentionsIn(outsideCode(text)).flatMap((names) => {
      const found = names
        .map((name) => name.replace(/#.*/, "").replace(/^~(?=\/)/, (tilde) => this.parts.userHome ?? tilde))
        .flatMap((name) => starts.map((start) => resolve(start, name)))
        .find((each) => existsSync(each) && !statSync(each).isDirectory());
      const name = names.at(-1) ?? "";
      if (!found && looksLikePath(name)) this.leaveOut(`@${name}, which ${path} imports`, "there is no such file");
      return found ?? [];
    });
    return [...new Set(paths)];
  }
}
