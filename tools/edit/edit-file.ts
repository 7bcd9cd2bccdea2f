import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { lastOutcome, rememberOutcome } from "../changes/applied.ts";
import { offerNearNames } from "../files/near-names.ts";
import { versionOf } from "../seen-files.ts";
import { decodeText } from "../text/encoding.ts";
import { showNearest } from "../text/nearest-text.ts";
import { SourceText, type Span } from "../text/spans.ts";
import { defineTool, type ToolContext, ToolError } from "../tool.ts";
import { isInsideResult, lineOfResult, repeatedEdit } from "./repeated-edit.ts";

const LISTED_LINES = 10;

interface Wanted {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

interface Edit {
  after: Buffer;
  count: number;
  where: string;
  /** Says that the match was loose. */
  note?: string;
}

export const editFile = defineTool({
  name: "edit_file",
  op: "edit",
  args: ["path", "old_string", "new_string"],
  description:
    "Replace text in a file. old_string must match exactly once, white space included, unless replace_all is set. " +
    "Leave out read_file's line numbers. Line ends and encoding are kept.",
  level: "write",
  input: z.strictObject({
    path: z.string().min(1),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  }),
  async prepare(input, context) {
    const { path, old_string, new_string } = input;
    const { folder, files, forModel } = context;
    if (old_string === "") throw new ToolError("old_string is empty. To create or replace a file, use write_file.");
    if (old_string === new_string) throw new ToolError("old_string and new_string are the same: nothing to change.");
    const place = folder.locate(path);
    const before = files.read(place);
    if (before === null) {
      await offerNearNames(place, context);
      throw new ToolError(`${place.shown} does not exist. To create it, use write_file.`);
    }

    const identity = JSON.stringify([place.real, old_string, new_string]);
    if (forModel && lastOutcome(identity, folder.root)?.get(place.real) === versionOf(before)) {
      throw repeatedEdit(`${place.shown} is just as this edit left it`);
    }
    const source = new SourceText(before);
    const edit =
      exactEdit(source, input, place.shown, context) ?? (await mendedEdit(source, input, place.shown, context));
    if (!edit) throw notFound(before, input, place.shown, context);
    const { after, count, where, note } = edit;
    if (after.equals(before))
      throw new ToolError("Only line ends differ, and edits keep them. Use a command for that.");
    const outcome = plural(count, "replacement");
    return {
      summary: `edit ${place.shown}`,
      changes: [{ place, before, after }],
      execute() {
        if (forModel) rememberOutcome(identity, folder.root, new Map([[place.real, versionOf(after)]]));
        return {
          text: `Edited ${place.shown}: ${outcome} (${where}).${note ? ` ${note}` : ""}`,
          outcome: note ? `${outcome}, matched loosely` : outcome,
          details: { counts: { replacements: count } },
        };
      },
    };
  },
});

function exactEdit(source: SourceText, wanted: Wanted, name: string, { forModel }: ToolContext): Edit | undefined {
  const { old_string, new_string, replace_all } = wanted;
  const { spans, overlaps } = source.find(old_string);
  if (spans.length === 0) return undefined;
  const where = describeLines(source, spans);
  if (!replace_all && (spans.length > 1 || overlaps)) {
    const times = overlaps ? "overlapping places" : `${spans.length} times`;
    throw new ToolError(
      `old_string matches ${times} in ${name} (${where}). Add surrounding text to pick one, or set replace_all.`,
    );
  }
  if (forModel && isInsideResult(source, spans, old_string, new_string)) {
    throw repeatedEdit(`in ${name}, old_string occurs only as part of new_string (${where})`);
  }
  return { after: source.replace(spans, new_string), count: spans.length, where };
}

async function mendedEdit(
  source: SourceText,
  wanted: Wanted,
  name: string,
  context: ToolContext,
): Promise<Edit | undefined> {
  if (!context.forModel) return undefined;
  const { looseEdit } = await import("./loose-edit.ts");
  const edit = looseEdit(source, wanted.old_string, wanted.new_string, name);
  if (edit?.isRepeat)
    throw repeatedEdit(`in ${name}, old_string occurs only as part of new_string (line ${edit.line})`);
  return edit && { ...edit, count: 1, where: `line ${edit.line}` };
}

function notFound(bytes: Buffer, { old_string, new_string }: Wanted, name: string, context: ToolContext): ToolError {
  const line = context.forModel && lineOfResult(new SourceText(bytes), old_string, new_string);
  const cause = line
    ? `Already applied, if you meant line ${line} of ${name}: new_string is there, and old_string is nowhere. Nothing was changed.`
    : `old_string was not found in ${name}.`;
  return new ToolError(`${cause} ${showNearest(decodeText(bytes), old_string, context.budget)}`);
}

function describeLines(source: SourceText, spans: Span[]): string {
  const lines = [...new Set(source.linesOf(spans.slice(0, LISTED_LINES)))];
  return `${lines.length === 1 ? "line" : "lines"} ${lines.join(", ")}${spans.length > LISTED_LINES ? ", …" : ""}`;
}
