import { isUtf8 } from "node:buffer";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** How a file stores its text. Without a byte-order mark it is taken for UTF-8. */
export interface TextForm {
  encoding: Encoding;
  mark: Buffer;
}

export const UNMARKED: TextForm = { encoding: "utf-8", mark: Buffer.alloc(0) };
const MARKED: TextForm[] = [
  { encoding: "utf-8", mark: Buffer.of(0xef, 0xbb, 0xbf) },
  { encoding: "utf-16le", mark: Buffer.of(0xff, 0xfe) },
  { encoding: "utf-16be", mark: Buffer.of(0xfe, 0xff) },
];

export function formOf(bytes: Buffer): TextForm {
  return MARKED.find(({ mark }) => mark.equals(bytes.subarray(0, mark.length))) ?? UNMARKED;
}

/** For display only: the mark is dropped, and bytes that are not text become U+FFFD. */
export function decodeText(bytes: Buffer): string {
  return new TextDecoder(formOf(bytes).encoding).decode(bytes);
}

export function encodeText(text: string, encoding: Encoding): Buffer {
  if (encoding === "utf-8") return Buffer.from(text);
  const littleEndian = Buffer.from(text, "utf16le");
  return encoding === "utf-16be" ? littleEndian.swap16() : littleEndian;
}

/** Git's rule: a NUL near the start. */
export function isBinary(bytes: Buffer): boolean {
  return decodeText(bytes.subarray(0, 8000)).includes("\0");
}

/** Text in an encoding such as Latin-1, of which `decodeText` can show only the ASCII. */
export function isLegacyText(bytes: Buffer): boolean {
  return !isUtf8(bytes) && formOf(bytes).encoding === "utf-8" && !isBinary(bytes);
}
