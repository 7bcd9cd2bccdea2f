import { isUtf8 } from "node:buffer";
import { type Encoding, encodeText } from "./encoding.ts";

const STRAY_BASE = 0xdc00;
const STRAY_BYTE = /[\udc80-\udcff]/u;
const WHOLE_OR_STRAY = /([^\udc80-\udcff]{1,4096})|[\udc80-\udcff]/gu;
/** One UTF-8 sequence by its shape, or else one high byte, in text that has a character for each byte. */
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Text that `encodeLossless` turns back into the same bytes: a byte that is not UTF-8 becomes a lone surrogate. */
export function decodeLossless(bytes: Buffer, encoding: Encoding): string {
  if (encoding !== "utf-8") return (encoding === "utf-16be" ? Buffer.from(bytes).swap16() : bytes).toString("utf16le");
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(SEQUENCE, (found) => {
    if (found.length === 1) return String.fromCharCode(STRAY_BASE + found.charCodeAt(0));
    const sequence = Buffer.from(found, "latin1");
    return isUtf8(sequence) ? sequence.toString() : String.fromCharCode(...Array.from(sequence, (b) => STRAY_BASE + b));
  });
}

export function encodeLossless(text: string, encoding: Encoding): Buffer {
  if (encoding !== "utf-8" || !STRAY_BYTE.test(text)) return encodeText(text, encoding);
  const bytes = Buffer.alloc(Buffer.byteLength(text));
  let length = 0;
  for (const [found, whole] of text.matchAll(WHOLE_OR_STRAY)) {
    if (whole) length += bytes.write(whole, length);
    else bytes[length++] = found.charCodeAt(0) - STRAY_BASE;
  }
  return bytes.subarray(0, length);
}

/** For a caller's text, so that half a surrogate pair in it is never taken for a byte. */
export function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}

export function hasStrayBytes(text: string): boolean {
  return STRAY_BYTE.test(text);
}

/** For display: each byte that is not UTF-8 as `\xNN`. */
export function withStrayBytesShown(text: string): string {
  return text.replace(new RegExp(STRAY_BYTE, "gu"), (stray) => `\\x${(stray.charCodeAt(0) - STRAY_BASE).toString(16)}`);
}
