import { join } from "node:path";
import * as z from "zod";
import { oneLine, plural } from "../../protocol/text.ts";
import { linesWithin, NOTE_ROOM } from "../budget.ts";
import { kindOf } from "../files/kind.ts";
import { bytesInHand } from "../files/small-file.ts";
import type { Place } from "../folder.ts";
import { pacer } from "../pace.ts";
import { explainFailure } from "../results.ts";
import { LEFT_OUT_ROOM, leftOut } from "../search/left-out.ts";
import { listFiles } from "../search/list-files.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "../search/ripgrep.ts";
import { languageOf } from "../syntax/languages.ts";
import type { CodeSymbol, Outline } from "../syntax/outline.ts";
import { defineTool, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import type { SymbolHost } from "./host.ts";
import { outlineOfBytes, outlineOfFile } from "./symbol-index.ts";

const LONGEST_BRIEF = 200;
const DEEPEST_INDENT = 12;
const ERRORS_NOTE = "[Parts did not parse, so symbols may be missing.]";

export const map = defineTool({
  name: "map",
  args: ["path", "offset"],
  description: "Outline a source file or folder: classes, functions and methods with their lines.",
  level: "read",
  input: z.strictObject({
    path: z.string().optional(),
    offset: z.int().min(0).optional().describe("To continue a cut map"),
  }),
  prepare({ path = ".", offset = 0 }, context: ToolContext<SymbolHost>) {
    const place = context.folder.locate(path);
    const bytes = bytesInHand(place, context.files);
    return {
      summary: `map ${place.shown}`,
      async execute() {
        if (!bytes && kindOf(place) === "folder") return mapFolder(place, offset, context);
        const { real } = place;
        const outline = bytes ? outlineOfBytes(real, bytes, context.symbols) : outlineOfFile(real, context.symbols);
        return mapFile(place, await outline, offset, context.budget);
      },
    };
  },
});

function mapFile({ shown }: Place, outline: Outline, offset: number, budget: number): ToolOutput {
  if ("skipped" in outline) throw new ToolError(`${shown} is ${outline.skipped}. Use grep or read_file for it.`);
  const { symbols, hasErrors } = outline;
  requireWithin(offset, symbols.length, "symbol");
  const rows = linesWithin(symbols.slice(offset).map(rowOf), budget - shown.length);
  const next = offset + rows.length;
  if (symbols.length === 0) rows.push("[It defines no class or function.]");
  if (next < symbols.length) rows.push(`[${symbols.length - next} more: continue with offset=${next}.]`);
  if (hasErrors) rows.push(ERRORS_NOTE);
  return {
    text: [shown, ...rows].join("\n"),
    outcome: plural(symbols.length, "symbol"),
    details: { counts: { symbols: symbols.length }, hasMore: next < symbols.length },
  };
}

/** In full if that fits, or else a line a file. Files past what even that can show are not opened. */
async function mapFolder(place: Place, offset: number, context: ToolContext<SymbolHost>): Promise<ToolOutput> {
  const { paths, complete } = await listFiles(place, context, (path) => languageOf(path) !== undefined);
  if (paths.length === 0 && complete)
    return { text: `No source files. ${SKIPPED_NOTE}`, outcome: "no files", details: { counts: { files: 0 } } };
  requireWithin(offset, paths.length, "source file");
  const prefix = place.shown === "." ? "" : `${place.shown}/`;
  const wanted = paths.sort().slice(offset);
  const pace = pacer(context.signal);

  const full: string[] = [];
  const brief: string[] = [];
  let fullRoom = context.budget - NOTE_ROOM;
  let briefRoom = fullRoom - LEFT_OUT_ROOM;
  for (const path of wanted) {
    await pace();
    const outline = await outlineOfFile(join(place.real, path), context.symbols).catch((error) => ({
      skipped: explainFailure(error),
    }));
    if (fullRoom >= 0) {
      const section = sectionOf(prefix + path, outline);
      fullRoom -= section.length + 1;
      full.push(section);
    }
    const line = briefOf(prefix + path, outline);
    briefRoom -= line.length + 1;
    if (briefRoom >= 0 || brief.length === 0) brief.push(line);
    else if (fullRoom < 0) break;
  }

  const rows = fullRoom >= 0 ? full : brief;
  const rest = wanted.slice(rows.length);
  const next = offset + rows.length;
  if (rows === brief) rows.push("[Only outer names fit. Map a file or a smaller folder for members and lines.]");
  if (rest.length > 0) rows.push(`[Left out: ${leftOut(rest, prefix)}. Map those, or continue with offset=${next}.]`);
  if (!complete) rows.push(UNREADABLE_NOTE);
  return {
    text: rows.join("\n"),
    outcome: plural(next - offset, "file"),
    details: { counts: { files: next - offset }, hasMore: rest.length > 0 },
  };
}

function requireWithin(offset: number, count: number, noun: string): void {
  if (offset > 0 && offset >= count) throw new ToolError(`Offset ${offset} is past the end: ${plural(count, noun)}.`);
}

function sectionOf(shown: string, outline: Outline): string {
  if ("skipped" in outline) return briefOf(shown, outline);
  return [outline.hasErrors ? `${shown} ${ERRORS_NOTE}` : shown, ...outline.symbols.map(rowOf)].join("\n");
}

function briefOf(shown: string, outline: Outline): string {
  if ("skipped" in outline) return `${shown} [skipped: ${outline.skipped}]`;
  const names = outline.symbols.filter(({ depth }) => depth === 0).map(({ name }) => name);
  return names.length === 0 ? shown : `${shown}: ${oneLine(names.join(", "), LONGEST_BRIEF)}`;
}

function rowOf({ kind, name, depth, line, endLine }: CodeSymbol): string {
  const title = kind === "function" || kind === "method" ? `${name}()` : `${kind} ${name}`;
  return `${"  ".repeat(Math.min(depth + 1, DEEPEST_INDENT))}${title} ${line}${endLine > line ? `-${endLine}` : ""}`;
}
