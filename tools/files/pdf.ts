import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../protocol/errors.ts";
import type { Place } from "../folder.ts";
import { onlyAnswer } from "../only-answer.ts";
import { ToolError, type ToolOutput } from "../tool.ts";
import type { PdfAnswer } from "./pdf-worker.ts";
import { type Span, showSections } from "./sections.ts";

const MIB = 1024 * 1024;
const LARGEST_MIB = 64;
const MOST_PAGES = 100;
const TIMEOUT_SECONDS = 20;
const HEAP_MB = 256;
const MOST_GROWTH_MIB = 768;
const MEMORY_CHECK_MS = 50;
const OTHER_WAY = "Try a command such as pdftotext.";

/** For a file that is too large to be in hand. */
export async function readLargePdf(place: Place, size: number, span: Span, signal: AbortSignal): Promise<ToolOutput> {
  if (size > LARGEST_MIB * MIB)
    throw new ToolError(`${place.shown} is a PDF of over ${LARGEST_MIB} MiB, which is too large to read. ${OTHER_WAY}`);
  return readPdf(place, await readFile(place.real, { signal }), span, signal);
}

export async function readPdf({ shown }: Place, bytes: Buffer, span: Span, signal: AbortSignal): Promise<ToolOutput> {
  const answer = await extract(bytes, { ...span, limit: Math.min(span.limit, MOST_PAGES) }, signal).catch(
    (error: unknown) => {
      signal.throwIfAborted();
      throw new ToolError(
        `${shown} could not be read: ${messageOf(error)}. Ask for fewer pages with limit. ${OTHER_WAY}`,
      );
    },
  );
  if ("fault" in answer && answer.fault === "encrypted")
    throw new ToolError(`${shown} is an encrypted PDF that needs a password. Ask for a copy without one.`);
  if ("fault" in answer || answer.total === 0)
    throw new ToolError(`${shown} is a damaged PDF, or none at all, so it cannot be read.`);

  const { total, pages } = answer;
  if (pages.length > 0 && pages.every((text) => !text)) {
    const where = pages.length === total ? "" : ` on pages ${span.first}-${span.first + pages.length - 1} of ${total}`;
    throw new ToolError(
      pages.includes(null)
        ? `${shown} is damaged${where}, so no text can be read there.`
        : `${shown} has no text that can be read${where}. It may be a scan: use OCR, or make images of its pages, as with pdftoppm, and read those.`,
    );
  }
  const texts = pages.map((text, index) => {
    const body =
      text === null ? "[This page is damaged.]" : text || "[This page has no text. It may be blank or a scan.]";
    return `--- page ${span.first + index} of ${total} ---\n${body}`;
  });
  return showSections("page", texts, total, span);
}

/** Parses on a thread of its own, so that no file holds up the daemon, and its memory is given back at the end. */
async function extract(bytes: Buffer, span: Span, signal: AbortSignal): Promise<PdfAnswer> {
  const bounds = new AbortController();
  const exceed = (what: string): void => bounds.abort(new Error(`it took more than ${what}`));
  const timer = setTimeout(() => exceed(`${TIMEOUT_SECONDS} seconds`), TIMEOUT_SECONDS * 1000);
  // An inflated stream lies outside the heap, so the thread's own limit does not see it.
  const ceiling = process.memoryUsage.rss() + MOST_GROWTH_MIB * MIB;
  const meter = setInterval(
    () => process.memoryUsage.rss() > ceiling && exceed(`${MOST_GROWTH_MIB} MiB of memory`),
    MEMORY_CHECK_MS,
  );
  const copy = new Uint8Array(bytes);
  try {
    const worker = new Worker(join(import.meta.dirname, "pdf-worker.cjs"), {
      workerData: { ...span, bytes: copy },
      transferList: [copy.buffer],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
    });
    return await onlyAnswer<PdfAnswer>(worker, AbortSignal.any([signal, bounds.signal]));
  } catch (error) {
    throw bounds.signal.reason ?? error;
  } finally {
    clearTimeout(timer);
    clearInterval(meter);
  }
}
