import { createReadStream, statSync } from "node:fs";
import * as z from "zod";
import { inspectImage } from "../../protocol/content/image.ts";
import { plural } from "../../protocol/text.ts";
import { LARGEST_WHOLE_FILE } from "../changes/overlay.ts";
import type { Place } from "../folder.ts";
import { versionOf } from "../seen-files.ts";
import { decodeText, formOf, isBinary, isLegacyText } from "../text/encoding.ts";
import { LEGACY_NOTE } from "../text/legacy-text.ts";
import { countLines } from "../text/lines.ts";
import { defineTool, type ReadHost, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { offerNearNames } from "./near-names.ts";
import { Page } from "./page.ts";
import { editorView } from "./unsaved.ts";

const DEFAULT_LINES = 2000;
const NO_NOTEBOOK_NOTE = "\n[This is not a valid notebook of format 4, so its text is shown as it is.]";

export const readFile = defineTool({
  name: "read_file",
  op: "read",
  args: ["path", "offset", "limit"],
  description: "Read a text file as numbered lines, a PDF, a notebook or an image. A footer says when more remains.",
  level: "read",
  input: z.strictObject({
    path: z.string().min(1),
    offset: z.int().min(0).optional().describe("First line, from 1"),
    limit: z.int().min(1).optional().describe(`Lines, default ${DEFAULT_LINES}`),
    raw: z.boolean().optional(),
  }),
  async prepare({ path, offset, limit = DEFAULT_LINES, raw }, context: ToolContext<ReadHost>) {
    const { folder, files, seen, signal, budget, unsavedText, forModel } = context;
    const place = folder.locate(path);
    const first = offset || 1;
    const summary = `read ${place.shown}${first > 1 ? `:${first}` : ""}`;

    const size = files.isStaged(place) ? 0 : (statSync(place.real, { throwIfNoEntry: false })?.size ?? 0);
    const span = { first, limit, budget };
    const isNamedPdf = /\.pdf$/i.test(place.real);
    // Programs parse and edit a text file's own lines, so they get another view of it only by asking.
    const keepsText = raw ?? !forModel;
    if (size > LARGEST_WHOLE_FILE && isNamedPdf && !raw)
      return { summary, execute: async () => (await import("./pdf.ts")).readLargePdf(place, size, span, signal) };
    if (size > LARGEST_WHOLE_FILE)
      return { summary, execute: () => streamPage(place, size, new Page(first, limit, budget), signal) };

    const view = files.isStaged(place) ? undefined : await editorView(place, unsavedText);
    const bytes = view?.text === undefined ? files.read(place) : Buffer.from(view.text);
    return {
      summary,
      async execute() {
        // Finding a file gone counts as seeing it too: that is what lets write_file create it again.
        seen.set(place.real, versionOf(bytes));
        if (bytes === null) await offerNearNames(place, context);
        if (bytes === null) throw new ToolError(`${place.shown} does not exist. Look for it with glob or list_dir.`);
        const isPdf = bytes.toString("latin1", 0, 5) === "%PDF-";
        const image = isBinary(bytes) && showImage(place, bytes);
        if (image) return image;
        if (isBinary(bytes) ? (isPdf || isNamedPdf) && !raw : isPdf && !keepsText)
          return (await import("./pdf.ts")).readPdf(place, bytes, span, signal);
        if (isBinary(bytes)) return nameBinary(place, bytes.length);

        const text = decodeText(bytes);
        let note = (isLegacyText(bytes) ? LEGACY_NOTE : "") + (view?.note ?? "");
        if (/\.ipynb$/i.test(place.real) && !keepsText) {
          const cells = (await import("./notebook.ts")).showNotebook(text, { ...span, budget: budget - note.length });
          if (cells) return { ...cells, text: cells.text + note };
          note += NO_NOTEBOOK_NOTE;
        }
        const page = new Page(first, limit, budget - note.length);
        page.add(text);
        const output = page.finish(countLines(text));
        return { ...output, text: output.text + note };
      },
    };
  },
});

async function streamPage(place: Place, size: number, page: Page, signal: AbortSignal): Promise<ToolOutput> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const chunk of createReadStream(place.real, { signal }) as AsyncIterable<Buffer>) {
    if (!decoder && isBinary(chunk)) return nameBinary(place, size);
    decoder ??= new TextDecoder(formOf(chunk).encoding);
    page.add(decoder.decode(chunk, { stream: true }));
    if (page.hasMore) break;
  }
  page.add(decoder?.decode() ?? "");
  return page.finish();
}

function showImage(place: Place, bytes: Buffer): ToolOutput | undefined {
  const found = inspectImage(bytes);
  if (!found) return undefined;
  if ("problem" in found) throw new ToolError(`${place.shown} is not shown: ${found.problem}.`);
  return { text: `${place.shown} (${found.about})`, outcome: found.about, images: [found.image] };
}

export function nameBinary(place: Place, size: number): ToolOutput {
  return {
    text: `${place.shown} is a binary file of ${plural(size, "byte")}; it is not shown.`,
    outcome: "binary",
    details: { counts: { bytes: size } },
  };
}
