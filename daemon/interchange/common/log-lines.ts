import { open } from "node:fs/promises";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { isTooDeep } from "../../../protocol/json/nesting.ts";
import { countUnreadable, newTally, type Tally } from "./conversation.ts";

const LONGEST_LINE_MIB = 32;
const CHUNK_BYTES = 256 * 1024;
const LINE_FEED = 0x0a;

export interface Place {
  line: number;
  offset: number;
  length: number;
}

export interface Line extends Place {
  record: JsonObject;
}

const decoder = new TextDecoder();

/** The JSON objects of a file, one a line. Other lines go to the tally, but for blank ones. */
export async function* readRecords(path: string, tally: Tally, mostBytes = Infinity): AsyncGenerator<Line> {
  for await (const { bytes, ...place } of readLines(path, mostBytes)) {
    const text = bytes && decoder.decode(bytes);
    if (text?.trim() === "") continue;
    const record = text && parseObject(text);
    if (record) yield { ...place, record };
    else countUnreadable(tally, place.line, text ? "cut short, or no JSON object" : `over ${LONGEST_LINE_MIB} MiB`);
  }
}

/** Enough of a file to tell its format. */
export async function firstRecords(path: string): Promise<JsonObject[]> {
  const records: JsonObject[] = [];
  const tally = newTally();
  for await (const { record } of readRecords(path, tally, 2 * LONGEST_LINE_MIB * 2 ** 20)) {
    if (records.push(record) === 50) break;
  }
  return records;
}

/** Reads again what `readRecords` found at these places. */
export async function* recordsAt<At extends Place>(
  path: string,
  places: Iterable<At>,
): AsyncGenerator<[At, JsonObject]> {
  const file = await open(path);
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let [start, end] = [0, 0];
    for (const place of places) {
      if (place.offset < start || place.offset + place.length > end) {
        if (place.length > buffer.length) buffer = Buffer.allocUnsafe(place.length);
        start = place.offset;
        end = start + (await file.read(buffer, 0, Math.max(place.length, CHUNK_BYTES), start)).bytesRead;
      }
      const bytes = buffer.subarray(place.offset - start, Math.min(end, place.offset + place.length) - start);
      const record = parseObject(decoder.decode(bytes));
      if (!record) throw new Error(`Line ${place.line} of ${path} changed while it was being read. Try again.`);
      yield [place, record];
    }
  } finally {
    await file.close();
  }
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function objectOf(value: unknown): JsonObject {
  return isObject(value) ? value : {};
}

export function parseObject(text: string): JsonObject | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  try {
    // Half of a surrogate pair, which a tool leaves where it cuts output, makes providers refuse the whole request.
    const record: JsonObject = JSON.parse(text, /\\ud[89a-f]/i.test(text) ? mendSurrogates : undefined);
    return isTooDeep(record) ? undefined : record;
  } catch {
    return undefined;
  }
}

function mendSurrogates(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

/** `readline` has no limit on a line and no offsets. `bytes` is absent past the limit, and valid until the next line. */
async function* readLines(path: string, mostBytes: number): AsyncGenerator<Place & { bytes?: Buffer }> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let earlier: Buffer[] = [];
    let place = { line: 1, offset: 0, length: 0 };
    const fits = (): boolean => place.length <= LONGEST_LINE_MIB * 2 ** 20;
    while (place.offset + place.length < mostBytes) {
      let rest = buffer.subarray(0, (await file.read(buffer, 0, CHUNK_BYTES)).bytesRead);
      if (rest.length === 0) break;
      for (let end = rest.indexOf(LINE_FEED); end !== -1; end = rest.indexOf(LINE_FEED)) {
        const last = rest.subarray(0, end);
        place.length += end;
        yield fits() ? { ...place, bytes: earlier.length > 0 ? Buffer.concat([...earlier, last]) : last } : place;
        place = { line: place.line + 1, offset: place.offset + place.length + 1, length: 0 };
        earlier = [];
        rest = rest.subarray(end + 1);
      }
      place.length += rest.length;
      if (fits()) earlier.push(Buffer.from(rest));
      else earlier = [];
    }
    yield fits() ? { ...place, bytes: Buffer.concat(earlier) } : place;
  } finally {
    await file.close();
  }
}
