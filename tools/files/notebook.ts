import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { middleCut } from "../../protocol/text.ts";
import { ToolError, type ToolOutput } from "../tool.ts";
import { type Span, showSections } from "./sections.ts";

const LONGEST_OUTPUT = 2000;
const RAW_NOTE = "\n[A notebook's cells. To edit it, or to see outputs whole, read its JSON with raw=true.]";
const BASE64 = /(?<=;base64,)[A-Za-z\d+/=]+|[A-Za-z\d+/]{400,}=*/g;

const Text = z.union([z.string(), z.array(z.string()).transform((lines) => lines.join(""))]);
const Output = z.object({
  text: Text.optional(),
  data: z.record(z.string(), z.unknown()).default({}),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).default([]),
});
const Cell = z.object({
  cell_type: z.string(),
  source: Text.default(""),
  execution_count: z.number().nullish(),
  outputs: z.array(Output).default([]),
});
const Notebook = z.object({ cells: z.array(Cell) });

/** Nothing for text that is no notebook of format 4, such as one with conflict markers. */
export function showNotebook(json: string, span: Span): ToolOutput | undefined {
  const cells = cellsIn(json);
  if (!cells) return undefined;
  if (cells.length === 0) return { text: `[The notebook has no cells.]${RAW_NOTE}`, outcome: "empty" };
  if (span.first > cells.length)
    throw new ToolError(
      `Offset ${span.first} is past the end: it counts cells, and the notebook has ${cells.length}. For lines of its JSON, give raw=true.`,
    );
  function* texts(all: z.infer<typeof Cell>[]): Generator<string> {
    for (const [index, cell] of all.entries()) if (index + 1 >= span.first) yield cellText(cell, index + 1);
  }
  const output = showSections("cell", texts(cells), cells.length, { ...span, budget: span.budget - RAW_NOTE.length });
  return { ...output, text: output.text + RAW_NOTE };
}

function cellsIn(json: string): z.infer<typeof Cell>[] | undefined {
  try {
    return Notebook.safeParse(JSON.parse(json)).data?.cells;
  } catch {
    return undefined;
  }
}

function cellText({ cell_type, source, execution_count, outputs }: z.infer<typeof Cell>, number: number): string {
  const title = `--- cell ${number}: ${cell_type}${execution_count ? ` [${execution_count}]` : ""} ---`;
  const printed = plain(stripVTControlCharacters(outputs.map((output) => outputText(output).trimEnd()).join("\n")));
  return [title, plain(source), ...(printed ? ["--- output ---", middleCut(printed, LONGEST_OUTPUT)] : [])].join("\n");
}

function outputText({ text, data, ename, evalue, traceback }: z.infer<typeof Output>): string {
  if (ename !== undefined) return traceback.join("\n") || `${ename}: ${evalue}`;
  const readable = ["text/markdown", "text/plain", "text/latex", "text/html"].find((type) => type in data);
  const unseen = Object.keys(data).filter((type) => !readable || !type.startsWith("text/"));
  const said = text ?? (readable && Text.safeParse(data[readable]).data);
  return [...(said ? [said] : []), ...unseen.map((type) => `[${type} is not shown]`)].join("\n");
}

function plain(text: string): string {
  return text.replace(BASE64, "[base64 left out]").replaceAll("\r\n", "\n").trimEnd();
}
