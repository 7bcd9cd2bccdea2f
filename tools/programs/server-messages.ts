import { setTimeout as sleep } from "node:timers/promises";
import { isError, messageOf } from "../../protocol/errors.ts";
import { JsonShape } from "../../protocol/json/json-shape.ts";
import { FrameDecoder, type Framing } from "../../protocol/wire/framing.ts";
import { Pace } from "./pace.ts";
import type { Pipes } from "./warm.ts";

const MIB = 1024 * 1024;
export const MOST_MESSAGE_VALUES = 500_000;
const MOST_UNREAD_BYTES = 128 * MIB;
/** In a row. Toolchains print banners as they boot. */
const MOST_STRAY_LINES = 10_000;
/** A process's output ends a moment before its exit is known. */
const EXIT_LAG_MS = 1000;
const OPEN_OBJECT = 0x7b;

interface Reading {
  framing: Framing;
  largestMib: number;
  /** Gets each frame that may be a JSON object. Returns false for any other frame, and throws to end the server. */
  onFrame(json: string): boolean;
}

/**
 * Reads what a server writes, at a pace that leaves the thread to others, and fails a server that breaks a limit.
 * Resolves when there is no more to read, and never rejects.
 */
export async function readMessages(pipes: Pipes, reading: Reading): Promise<void> {
  try {
    await follow(pipes, reading);
    void sleep(EXIT_LAG_MS, undefined, { ref: false }).then(() => pipes.fail("it closed its output"));
  } catch (error) {
    if (isError(error, "LimitExceeded")) pipes.fail(`it sent a message of over ${reading.largestMib} MiB`);
    else if (isError(error, "ParseError")) pipes.fail("it printed something other than a Content-Length header");
    else pipes.fail(messageOf(error));
  }
}

async function follow({ stdin, stdout }: Pipes, { framing, largestMib, onFrame }: Reading): Promise<void> {
  const decoder = new FrameDecoder(largestMib * MIB);
  decoder.framing = framing;
  const pace = new Pace();
  let strays = 0;
  for await (const chunk of stdout as AsyncIterable<Buffer>) {
    decoder.push(chunk);
    for (let frame = decoder.next(); frame; frame = decoder.next()) {
      const isMessage = (framing === "headers" || frame[0] === OPEN_OBJECT) && onFrame(textOf(frame));
      strays = isMessage ? 0 : strays + 1;
      if (strays > MOST_STRAY_LINES) throw new Error(`it printed over ${MOST_STRAY_LINES} lines that are no messages`);
      if (stdin.writableLength > MOST_UNREAD_BYTES) throw new Error("it does not read its input");
      if (pace.isFlood) throw new Error("it flooded its output");
      await pace.rest(frame.length);
    }
  }
}

function textOf(frame: Buffer): string {
  const excess = new JsonShape(MOST_MESSAGE_VALUES).excessAfter(frame);
  if (excess) throw new Error(`it sent a message that ${excess}`);
  return frame.toString();
}

/** `undefined` if the text is no JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
