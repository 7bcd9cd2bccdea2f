import { crc32 } from "node:zlib";
import { imageDimensionsFromData } from "image-dimensions";
import { HearthError } from "../errors.ts";
import { LARGEST_IMAGE, TOO_LARGE } from "../limits.ts";
import type { Image } from "./content.ts";

/** In pixels. Anthropic's limit, the tightest among the large providers. */
const LONGEST_SIDE = 8000;
/** Leaves room for the rest of the conversation in a request of 32 MB. */
const LARGEST_TOTAL = 3 * LARGEST_IMAGE;

const IS_WHOLE = { png: isWholePng, jpeg: isWholeJpeg, gif: isWholeGif, webp: isWholeWebp };

/** `problem` follows a colon, and says what to do. */
export type Inspection = { image: Image; about: string } | { problem: string };

/** Judges by the bytes alone whether a model can be shown this. `undefined` is for what is no known image at all. */
export function inspectImage(bytes: Buffer): Inspection | undefined {
  const header = imageDimensionsFromData(bytes);
  if (!header) return undefined;
  const { type, width, height } = header;
  const name = type.toUpperCase();
  if (type === "avif" || type === "heic") return { problem: `models do not take ${name}. Convert it to PNG or JPEG` };
  if (bytes.length > LARGEST_IMAGE) return { problem: TOO_LARGE };
  if (Math.max(width, height) > LONGEST_SIDE) {
    return { problem: `it is ${width}x${height}, and a side may have ${LONGEST_SIDE} pixels. Scale it down` };
  }
  if (width === 0 || height === 0 || !IS_WHOLE[type](bytes)) {
    return { problem: `the ${name} is cut short or damaged. Save or download it again` };
  }
  return {
    image: { mediaType: `image/${type}`, data: bytes.toString("base64") },
    about: `${name}, ${width}x${height}`,
  };
}

const longestSides = new WeakMap<Image, number>();

/** In pixels. */
export function longestSide(image: Image): number {
  let side = longestSides.get(image);
  if (side === undefined) {
    const { width = 0, height = 0 } = imageDimensionsFromData(Buffer.from(image.data, "base64")) ?? {};
    side = Math.max(width, height);
    longestSides.set(image, side);
  }
  return side;
}

export function requireImage(name: string, bytes: Buffer): Image {
  const found = inspectImage(bytes) ?? { problem: "it is no PNG, JPEG, GIF or WebP image" };
  if ("problem" in found) throw new HearthError("InvalidParams", `${name} cannot be attached: ${found.problem}.`);
  return found.image;
}

/** A prompt's images as they may be stored, each with its real type. */
export function checkImages(images: Image[]): Image[] {
  if (images.reduce((sum, { data }) => sum + Buffer.byteLength(data, "base64"), 0) > LARGEST_TOTAL) {
    throw new HearthError("LimitExceeded", "The images of one prompt may take 11.25 MiB. Send fewer or smaller ones.");
  }
  return images.map(({ data }, index) => requireImage(`Image ${index + 1}`, Buffer.from(data, "base64")));
}

/** After the signature come chunks of length, name, data and checksum, up to `IEND`. */
function isWholePng(bytes: Buffer): boolean {
  let hasPixels = false;
  for (let at = 8; at + 12 <= bytes.length; ) {
    const end = at + 8 + bytes.readUInt32BE(at);
    if (end + 4 > bytes.length || crc32(bytes.subarray(at + 4, end)) !== bytes.readUInt32BE(end)) return false;
    const name = bytes.toString("latin1", at + 4, at + 8);
    if (name === "IEND") return hasPixels;
    hasPixels ||= name === "IDAT";
    at = end + 4;
  }
  return false;
}

/** The end marker counts only after the scan begins: a thumbnail in an earlier segment has one of its own. */
function isWholeJpeg(bytes: Buffer): boolean {
  for (let at = 2; at + 4 <= bytes.length; ) {
    if (bytes[at] !== 0xff || bytes[at + 1] === 0xff) at++;
    else if (bytes[at + 1] === 0xda) return bytes.includes(Buffer.of(0xff, 0xd9), at);
    else at += 2 + bytes.readUInt16BE(at + 2);
  }
  return false;
}

/** An empty block and the trailer end it. Some writers add a little padding. */
function isWholeGif(bytes: Buffer): boolean {
  return bytes.subarray(-16).includes(Buffer.of(0x00, 0x3b));
}

function isWholeWebp(bytes: Buffer): boolean {
  return bytes.readUInt32LE(4) + 8 <= bytes.length;
}
