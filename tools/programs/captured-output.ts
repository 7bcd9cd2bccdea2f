import { head, tail } from "../../protocol/text.ts";

/** The start and the end of a stream of any length. */
export class CapturedOutput {
  private start = "";
  private end = "";
  private bytes = 0;
  /** Of the whole stream, in characters. */
  length = 0;

  /** `capacity` is the most that `text` will be asked for. */
  constructor(private readonly capacity: number) {}

  add(chunk: string): void {
    if (this.length < this.capacity) this.start += chunk;
    this.end += chunk;
    if (this.end.length > 2 * this.capacity) this.end = tail(this.end, this.capacity);
    this.length += chunk.length;
    this.bytes += Buffer.byteLength(chunk);
  }

  /** The whole stream if it fits; else its start, a note, and more of its end, where errors and summaries are. */
  text(room = this.capacity): string {
    if (this.length <= room) return this.start;
    const start = head(this.start, Math.floor(room / 3));
    const end = tail(this.end, room - start.length);
    const omitted = this.bytes - Buffer.byteLength(start + end);
    return `${start}\n[${omitted} bytes left out. To see them, filter the output or send it to a file.]\n${end}`;
  }
}
