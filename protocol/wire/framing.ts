import { HearthError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

export type Framing = "lines" | "headers";

const LINE_FEED = 0x0a;

export function encodeFrame(json: string, framing: Framing): Buffer {
  return Buffer.from(framing === "lines" ? `${json}\n` : `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
}

/**
 * Cuts a byte stream into frames, looking at each byte once however the stream is split.
 * vscode-jsonrpc's own reader has no size limit and no line framing.
 */
export class FrameDecoder {
  /** Chosen by the stream's first byte. */
  framing: Framing | undefined;
  private readonly unread: Buffer[] = [];
  private taken: Buffer[] = [];
  private takenBytes = 0;
  private headerBytes = 0;
  private declaredLength: number | undefined;
  private inBody = false;
  private hasEnded = false;

  constructor(private readonly frameLimit: number = LIMITS.frameBytes) {}

  push(chunk: Buffer): void {
    if (chunk.length === 0) return;
    this.framing ??= /c/i.test(chunk.toString("latin1", 0, 1)) ? "headers" : "lines";
    this.unread.push(chunk);
  }

  /** A last line needs no line feed, but a body must be as long as its header said. */
  end(): void {
    this.hasEnded = true;
    if (this.framing === "lines") this.push(Buffer.of(LINE_FEED));
  }

  /** The next whole frame, if one has arrived. After a throw the stream cannot be followed any further. */
  next(): Buffer | undefined {
    if (this.framing === "lines") return this.line(this.frameLimit, "A frame");
    const frame = this.afterHeader();
    if (!frame && this.hasEnded && (this.takenBytes > 0 || this.declaredLength !== undefined))
      throw new HearthError("ParseError", "The input ended inside a frame. Check its Content-Length.");
    return frame;
  }

  private afterHeader(): Buffer | undefined {
    while (!this.inBody) {
      const line = this.line(LIMITS.headerBytes - this.headerBytes - 1, "The header");
      if (!line) return undefined;
      this.headerBytes += line.length + 1;
      this.readHeader(line.toString("latin1").trim());
    }
    return this.body(this.declaredLength ?? 0);
  }

  private readHeader(line: string): void {
    if (line === "") {
      this.inBody = this.declaredLength !== undefined;
      return;
    }
    const [, name, value = ""] = /^([\w-]+):\s*(.*)$/.exec(line) ?? [];
    if (name !== undefined && name.toLowerCase() !== "content-length") return;
    if (!/^\d+$/.test(value)) {
      throw new HearthError("ParseError", "Bad header. Send `Content-Length: BYTES`, a blank line, then the JSON.");
    }
    this.declaredLength = Number(value);
    if (this.declaredLength > this.frameLimit) throw this.tooLarge("A frame");
  }

  private line(limit: number, what: Part): Buffer | undefined {
    for (let chunk = this.unread[0]; chunk; chunk = this.unread[0]) {
      const end = chunk.indexOf(LINE_FEED);
      if (this.takenBytes + (end === -1 ? chunk.length : end) > limit) throw this.tooLarge(what);
      this.take(chunk, end === -1 ? chunk.length : end + 1);
      if (end !== -1) return this.collect().subarray(0, -1);
    }
    return undefined;
  }

  private body(length: number): Buffer | undefined {
    while (this.takenBytes < length) {
      const chunk = this.unread[0];
      if (!chunk) return undefined;
      this.take(chunk, Math.min(chunk.length, length - this.takenBytes));
    }
    this.inBody = false;
    this.declaredLength = undefined;
    this.headerBytes = 0;
    return this.collect();
  }

  private take(chunk: Buffer, count: number): void {
    this.taken.push(chunk.subarray(0, count));
    this.takenBytes += count;
    if (count === chunk.length) this.unread.shift();
    else this.unread[0] = chunk.subarray(count);
  }

  private collect(): Buffer {
    const bytes = Buffer.concat(this.taken, this.takenBytes);
    this.taken = [];
    this.takenBytes = 0;
    return bytes;
  }

  private tooLarge(what: Part): HearthError {
    const limit = what === "A frame" ? this.frameLimit : LIMITS.headerBytes;
    return new HearthError("LimitExceeded", `${what} is over the limit of ${limit} bytes. Send less at a time.`);
  }
}

type Part = "A frame" | "The header";
