import { formOf, type TextForm } from "./encoding.ts";
import { countLineEnds } from "./lines.ts";
import { decodeLossless, encodeLossless, hasStrayBytes, wellFormed } from "./lossless-text.ts";

const FEW_PIECES = 1000;

/** A range of a `SourceText`'s text. */
export interface Span {
  start: number;
  end: number;
}

export interface Replacement extends Span {
  text: string;
}

/** A file opened for editing and decoded without loss, so whatever lies outside a span keeps its bytes. */
export class SourceText {
  /** What follows the mark. */
  readonly text: string;
  /** The half of a code unit that a damaged UTF-16 file ends in. */
  private readonly oddByte: Buffer;

  constructor(
    bytes: Buffer,
    private readonly form: TextForm = formOf(bytes),
  ) {
    const end = bytes.length - (form.encoding === "utf-8" ? 0 : bytes.length % 2);
    this.text = decodeLossless(bytes.subarray(form.mark.length, end), form.encoding);
    this.oddByte = bytes.subarray(end);
  }

  /** The text with every CRLF as LF. */
  folded(): string {
    return foldLineEnds(this.text);
  }

  /** Moves ordered spans of `folded()` to where they are in the text. */
  unfold<Found extends Span>(spans: Found[]): Found[] {
    const original = offsetsBeforeFolding(this.text);
    return spans.map((span) => ({ ...span, start: original(span.start), end: original(span.end) }));
  }

  /** Where `text` occurs, left to right; LF and CRLF match each other. `overlaps` if some occurrences share text. */
  find(text: string, most = Number.POSITIVE_INFINITY): { spans: Span[]; overlaps: boolean } {
    const haystack = this.folded();
    const needle = wellFormed(text).replaceAll("\r\n", "\n");
    const spans: Span[] = [];
    let overlaps = false;
    for (let at = needle ? haystack.indexOf(needle) : -1; at !== -1 && spans.length < most; ) {
      const end = at + needle.length;
      spans.push({ start: at, end });
      overlaps ||= haystack.slice(at + 1, end + needle.length - 1).includes(needle);
      at = haystack.indexOf(needle, end);
    }
    return { spans: this.unfold(spans), overlaps };
  }

  /** The file with each of these ordered spans replaced by a caller's `text`. */
  replace(spans: Span[], text: string): Buffer {
    const whole = wellFormed(text);
    return this.replaceEach(spans.map((span) => ({ ...span, text: whole })));
  }

  /** The file with these ordered replacements made. An LF in new text becomes the line end used at that place. */
  replaceEach(replacements: Replacement[]): Buffer {
    const lineEndNear = lineEndFinder(this.text);
    const pieces: string[] = [];
    let copied = 0;
    for (const { start, end, text } of replacements) {
      const replaced = this.text.slice(start, end).match(/\r?\n/g) ?? [];
      const usual = replaced.at(-1) ?? lineEndNear(end);
      let count = 0;
      const ended = text.replace(/(?<!\r)\n/g, () => replaced[count++] ?? usual);
      pieces.push(this.text.slice(copied, start), ended);
      copied = end;
    }
    return this.withText([...pieces, this.text.slice(copied)]);
  }

  /** Another text in this file's encoding, after its mark. A few pieces are encoded in place, which spares a copy. */
  withText(pieces: string[]): Buffer {
    const { mark, encoding } = this.form;
    if (encoding !== "utf-8" || pieces.length > FEW_PIECES || pieces.some(hasStrayBytes)) {
      return Buffer.concat([mark, encodeLossless(pieces.join(""), encoding), this.oddByte]);
    }
    const bytes = Buffer.allocUnsafe(pieces.reduce((sum, piece) => sum + Buffer.byteLength(piece), mark.length));
    let length = mark.copy(bytes);
    for (const piece of pieces) length += bytes.write(piece, length);
    return bytes;
  }

  /** The numbers, from 1, of the lines on which these ordered spans start. */
  linesOf(spans: Span[]): number[] {
    let line = 1;
    let counted = 0;
    return spans.map(({ start }) => {
      line += countLineEnds(this.text, counted, start);
      counted = start;
      return line;
    });
  }
}

/** Each line with its end. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** The text with every CRLF as LF. `replaceAll` would hold a piece for each of millions of lines. */
export function foldLineEnds(text: string): string {
  if (!text.includes("\r\n")) return text;
  const encoding = /[\u0100-\uffff]/.test(text) ? "utf16le" : "latin1";
  const units = encoding === "latin1" ? new Uint8Array(text.length) : new Uint16Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit !== 0x0d || text.charCodeAt(at + 1) !== 0x0a) units[length++] = unit;
  }
  return Buffer.from(units.buffer, 0, length * units.BYTES_PER_ELEMENT).toString(encoding);
}

export function withoutLineEnd(line: string): string {
  return line.replace(/\r?\n$/, "");
}

/** Maps rising offsets in the text with CRLF folded to LF back to offsets in `text`, in one pass over it. */
function offsetsBeforeFolding(text: string): (offset: number) => number {
  let folded = 0;
  let next = text.indexOf("\r\n");
  return (offset) => {
    for (; next !== -1 && next < offset + folded; next = text.indexOf("\r\n", next + 2)) folded++;
    return offset + folded;
  };
}

/** For rising offsets, how the line there ends; a last line without an end borrows the one before it. */
function lineEndFinder(text: string): (offset: number) => string {
  const last = text.lastIndexOf("\n");
  let newline = -1;
  return (offset) => {
    if (newline < offset) newline = offset > last ? last : text.indexOf("\n", offset);
    return text[newline - 1] === "\r" ? "\r\n" : "\n";
  };
}
