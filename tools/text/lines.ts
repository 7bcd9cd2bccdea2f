const LF = 0x0a;

/** A text's lines, each with its end. Only their offsets are held, since millions of strings would cost far more. */
export class Lines {
  readonly length: number;
  private readonly starts: Uint32Array;

  constructor(readonly text: string) {
    this.length = countLines(text);
    this.starts = startsOf(text, this.length);
  }

  /** Where a line starts, counting from 0. One past the last line is the text's end. */
  offsetOf(line: number): number | undefined {
    return this.starts[line];
  }

  at(line: number): string | undefined {
    return line >= 0 && line < this.length ? this.slice(line, line + 1) : undefined;
  }

  slice(from: number, to = this.length): string {
    return this.text.slice(this.starts[from], this.starts[to]);
  }

  /** The line that holds an offset. */
  lineAt(offset: number): number {
    let [low, high] = [0, this.length];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

export function countLines(text: string): number {
  return countLineEnds(text, 0, text.length) + (text === "" || text.endsWith("\n") ? 0 : 1);
}

export function countLineEnds(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) if (text.charCodeAt(at) === LF) count++;
  return count;
}

function startsOf(text: string, count: number): Uint32Array {
  const starts = new Uint32Array(count + 1);
  starts[count] = text.length;
  for (let at = 0, line = 1; line < count; at++) if (text.charCodeAt(at) === LF) starts[line++] = at + 1;
  return starts;
}
