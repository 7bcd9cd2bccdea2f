import { basename } from "node:path";
import { oneLine } from "../../../protocol/text.ts";
import { printableLine } from "../../display/printable.ts";
import type { LogOptions } from "../../sdk/index.ts";
import { note } from "./output.ts";

const CLEAR_LINE = "\r\x1b[K";
const PLAIN_EVERY_MS = 2000;

/** Shows progress on stderr: one line that is rewritten on a terminal, and elsewhere a new one now and then. */
export async function withProgress<Result>(work: (options: LogOptions) => Promise<Result>): Promise<Result> {
  const { stderr } = process;
  const redraws = stderr.isTTY && process.env.TERM !== "dumb";
  let shownAt = Date.now();
  try {
    return await work({
      onProgress({ path, done, total }) {
        const text = printableLine(`Reading ${total > 1 ? `${done + 1} of ${total}: ` : ""}${basename(path)}`);
        if (redraws) stderr.write(CLEAR_LINE + oneLine(text, (stderr.columns || 80) - 1));
        else if (total > 1 && Date.now() - shownAt >= PLAIN_EVERY_MS) {
          shownAt = Date.now();
          note(text);
        }
      },
    });
  } finally {
    if (redraws) stderr.write(CLEAR_LINE);
  }
}
