import { oneLine } from "../../protocol/text.ts";
import { splitLines, withoutLineEnd } from "../text/spans.ts";
import { ToolError } from "../tool.ts";

export interface HunkLine {
  sign: string;
  /** With its line end, unless the patch says that it has none. */
  text: string;
}

export interface Hunk {
  lines: HunkLine[];
  /** How many lines the patch says come before the hunk. */
  stated?: number;
  /** Lines that lead to the hunk, outermost first. Only the Begin Patch form has them, and its hunks come in order. */
  anchors?: string[];
  atEnd?: boolean;
}

/** What a patch does to one file, whichever form it came in. */
export interface FilePatch {
  /** `delete` has to spell out all that the file holds; `discard` does not. */
  action: "add" | "update" | "delete" | "discard" | "rename" | "copy";
  path: string;
  /** The new path of a rename or a copy. */
  to?: string;
  executable?: boolean;
  hunks: Hunk[];
}

/** A patch's lines, and how far a parser has come in them. */
export class PatchReader {
  private readonly lines: string[];
  private at = 0;

  constructor(patch: string) {
    const text = patch.replace(/^\ufeff/, "");
    // A diff of CRLF files has LF after its own headers. CRLF there means that the patch itself was saved so.
    const wasSavedWithCrlf = /^(?:\*\*\* |diff |--- )[^\n]*/m.exec(text)?.[0].endsWith("\r");
    const clean = wasSavedWithCrlf ? text.replaceAll("\r\n", "\n") : text;
    this.lines = splitLines(clean.endsWith("\n") ? clean : `${clean}\n`);
  }

  get isDone(): boolean {
    return this.at >= this.lines.length;
  }

  peek(ahead = 0): string {
    return withoutLineEnd(this.lines[this.at + ahead] ?? "");
  }

  take(): string {
    this.at++;
    return this.peek(-1);
  }

  /** Reads a hunk's lines for as long as `goesOn`. An empty line is empty context, except at the end. */
  takeBody(goesOn: (taken: HunkLine[]) => boolean): HunkLine[] {
    const body: HunkLine[] = [];
    let length = 0;
    while (!this.isDone && /^(?:[-+ ]|\\ |$)/.test(this.peek()) && goesOn(body)) {
      const raw = this.lines[this.at] ?? "";
      const sign = this.take()[0];
      const last = body.at(-1);
      if (sign !== "\\") body.push(sign ? { sign, text: raw.slice(1) } : { sign: " ", text: raw });
      else if (last) last.text = last.text.replace(/\n$/, "");
      if (sign) length = body.length;
    }
    return body.slice(0, length);
  }

  refuse(problem: string): never {
    throw new ToolError(`Line ${this.at + 1} of the patch ("${oneLine(this.peek(), 80)}"): ${problem}`);
  }
}

export const STRAY_LINE = "each line of a hunk starts with a space, - or +, and a hunk follows its file's header.";
