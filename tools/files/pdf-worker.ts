import { parentPort, workerData } from "node:worker_threads";
// Later versions of unpdf do not load on Node 20.
import { getDocument } from "unpdf/pdfjs";
import type { Span } from "./sections.ts";

/** A page that could not be parsed is `null`. */
export type PdfAnswer = { total: number; pages: (string | null)[] } | { fault: "encrypted" | "damaged" };

type Pdf = Awaited<ReturnType<typeof getDocument>["promise"]>;

async function textOf(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  return items
    .map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : ""))
    .join("")
    .trim();
}

async function extract({ bytes, first, limit, budget }: Span & { bytes: Uint8Array }): Promise<PdfAnswer> {
  const pdf = await getDocument({ data: bytes, verbosity: 0, useSystemFonts: true }).promise;
  const pages: (string | null)[] = [];
  for (let number = first, room = budget; number <= pdf.numPages && pages.length < limit && room > 0; number++) {
    const text = await textOf(pdf, number).catch(() => null);
    pages.push(text);
    room -= text?.length ?? 0;
  }
  return { total: pdf.numPages, pages };
}

// PDF.js leaves promises rejected behind a damaged page, which would end the thread before the other pages are read.
process.on("unhandledRejection", () => {});
void extract(workerData)
  .catch(
    (error: unknown): PdfAnswer => ({ fault: Object(error).name === "PasswordException" ? "encrypted" : "damaged" }),
  )
  .then((answer) => parentPort?.postMessage(answer));
