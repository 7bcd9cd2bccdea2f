import type { Position, TextEdit } from "vscode-languageserver-protocol";
import { formOf } from "../text/encoding.ts";
import { decodeLossless, encodeLossless, wellFormed } from "../text/lossless-text.ts";
import { ToolError } from "../tool.ts";

const WORD = /[\p{ID_Continue}$]+/gu;

export interface OpenFile {
  real: string;
  uri: string;
  source: Source;
  version: number;
}

/** A file as a server sees it: with no byte-order mark, its own line ends, and columns in UTF-16 units. */
export class Source {
  private readonly text: string;
  private starts: number[] | undefined;

  constructor(readonly bytes: Buffer) {
    const { mark, encoding } = formOf(bytes);
    this.text = decodeLossless(bytes.subarray(mark.length), encoding);
  }

  /** A stray byte becomes U+FFFD, which moves no column. */
  get forServer(): string {
    return wellFormed(this.text);
  }

  get lineCount(): number {
    return this.lineStarts().length;
  }

  line(index: number): string {
    const starts = this.lineStarts();
    return wellFormed(this.text.slice(starts[index] ?? this.text.length, starts[index + 1])).replace(/[\r\n]+$/, "");
  }

  wordAt({ line, character }: Position): string | undefined {
    const words = [...this.line(line).matchAll(WORD)];
    return words.find(({ 0: word, index }) => index <= character && character <= index + word.length)?.[0];
  }

  positionsOf(name: string): Position[] {
    return this.lineStarts().flatMap((_start, line) => {
      const text = this.line(line);
      const found = text.includes(name) ? [...text.matchAll(WORD)].filter(([word]) => word === name) : [];
      return found.map(({ index }) => ({ line, character: index }));
    });
  }

  /** Every byte outside the edits is kept. */
  edited(edits: TextEdit[]): Buffer {
    const lineEnd = /\r?\n/.exec(this.text)?.[0] ?? "\n";
    const spans = edits
      .map(({ range, newText }) => ({ start: this.offsetOf(range.start), end: this.offsetOf(range.end), newText }))
      .sort((a, b) => a.start - b.start || a.end - b.end);
    let text = "";
    let done = 0;
    for (const { start, end, newText } of spans) {
      if (start < done || end < start) throw new ToolError("The server's edits overlap, so none was applied.");
      text += this.text.slice(done, start) + wellFormed(newText).replace(/\r?\n/g, lineEnd);
      done = end;
    }
    const { mark, encoding } = formOf(this.bytes);
    return Buffer.concat([mark, encodeLossless(text + this.text.slice(done), encoding)]);
  }

  private offsetOf({ line, character }: Position): number {
    return (this.lineStarts()[line] ?? this.text.length) + Math.min(character, this.line(line).length);
  }

  private lineStarts(): number[] {
    this.starts ??= [0, ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    return this.starts;
  }
}
