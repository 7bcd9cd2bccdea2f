import { type Stats, statSync } from "node:fs";
import type { JsonObject } from "../../../protocol/content/content.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { readWhole } from "../../../tools/changes/overlay.ts";
import { isSettled, stampOf } from "../../../tools/stamp.ts";
import { decodeText } from "../../../tools/text/encoding.ts";

const MOST_REMEMBERED = 64;
const LARGEST_FILE = 64 * 2 ** 20;

export type Reading<Content> = { content: Content; problem?: undefined } | { content?: undefined; problem: string };

const readings = new Map<string, { stamp: string; reading: Reading<unknown> }>();

/**
 * Nothing if there is no such file. It is parsed again only when it has changed, since rules are read for each call and
 * Claude Code's state can be megabytes. So one path must always come with the same `parse`.
 */
export function readOnce<Content>(path: string, parse: (text: string) => Content): Reading<Content> | undefined {
  let stats: Stats | undefined;
  try {
    stats = statSync(path, { throwIfNoEntry: false });
  } catch {
    // A file stands where a folder on the way should.
  }
  if (!stats?.isFile()) return undefined;
  const stamp = stampOf(stats);
  const known = readings.get(path);
  if (known?.stamp === stamp) return known.reading as Reading<Content>;
  let reading: Reading<Content>;
  try {
    if (stats.size > LARGEST_FILE) throw new Error(`${path} is over 64 MiB.`);
    reading = { content: parse(decodeText(readWhole({ real: path, shown: path }) ?? Buffer.alloc(0))) };
  } catch (error) {
    const [message = ""] = messageOf(error).split("\n");
    reading = { problem: message.includes(path) ? message : `${path} cannot be read: ${message}` };
  }
  if (readings.size >= MOST_REMEMBERED) readings.clear();
  if (isSettled(stats)) readings.set(path, { stamp, reading });
  return reading;
}

export function objectAt(holder: unknown, key: string): JsonObject {
  const value: unknown = Object.hasOwn(Object(holder), key) ? Object(holder)[key] : undefined;
  return typeof value === "object" && value !== null && !Array.isArray(value) ? Object(value) : {};
}
