import { LIMITS } from "../limits.ts";

const [QUOTE, BACKSLASH, COMMA, LINE_FEED, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] =
  Buffer.from('"\\,\n[]{}');

/** Measures JSON before it is parsed, since parsing costs by the value and not by the byte. */
export class JsonShape {
  private depth = 0;
  private values = 0;
  private inString = false;
  private isEscaped = false;

  constructor(private readonly mostValues: number) {}

  /** Takes the next bytes, and says what is too much about the text so far. */
  excessAfter(json: Uint8Array): string | undefined {
    for (let index = 0; index < json.length; index++) {
      const byte = json[index];
      if (this.isEscaped) this.isEscaped = false;
      else if (byte === QUOTE) this.inString = !this.inString;
      // No JSON string holds a line feed, but the text between an event stream's messages may hold a lone quote.
      else if (byte === LINE_FEED) this.inString = false;
      else if (this.inString) this.isEscaped = byte === BACKSLASH;
      else if (byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) this.depth--;
      else if (byte === COMMA || byte === OPEN_ARRAY || byte === OPEN_OBJECT) {
        if (byte !== COMMA && ++this.depth > LIMITS.nesting) return `nests deeper than ${LIMITS.nesting} levels`;
        if (++this.values > this.mostValues) return `holds over ${this.mostValues} values`;
      }
    }
    return undefined;
  }
}
