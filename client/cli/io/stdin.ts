import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { note } from "./output.ts";

const LARGEST_INPUT = 8 * 1024 * 1024;
const SILENT_SOCKET_MS = 500;
const HINT_MS = 3000;

export async function readStdin(isOptional = false): Promise<string> {
  const bytes = await readStdinBytes(isOptional);
  if (bytes.includes(0) && !isUtf8(bytes))
    throw new Error("stdin is binary or UTF-16. Pipe UTF-8 text, or name the file in the prompt.");
  return new TextDecoder().decode(bytes);
}

/**
 * All of stdin, unless it is a terminal. Where it is only an addition, a silent socket is not waited for: that is
 * what a parent program leaves open without meaning to write to it.
 */
export async function readStdinBytes(isOptional = false): Promise<Buffer> {
  const kind = fstatSync(0);
  if (kind.isCharacterDevice() || (isOptional && kind.isSocket() && !(await speaksSoon()))) return Buffer.alloc(0);

  const hint = setTimeout(
    () => note("Waiting for the end of stdin. If nothing is meant to come, add < /dev/null."),
    HINT_MS,
  );
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of process.stdin) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LARGEST_INPUT)
        throw new Error("stdin holds more than 8 MiB. Save it to a file and name that in the prompt.");
    }
  } finally {
    clearTimeout(hint);
  }
  return Buffer.concat(chunks);
}

async function speaksSoon(): Promise<boolean> {
  try {
    await once(process.stdin, "readable", { signal: AbortSignal.timeout(SILENT_SOCKET_MS) });
    return true;
  } catch {
    process.stdin.destroy();
    note("Nothing came on stdin, so it is left out.");
    return false;
  }
}
