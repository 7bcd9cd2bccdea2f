import { existsSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { describeInStretches } from "../changes/diff.ts";
import { LARGEST_WHOLE_FILE } from "../changes/overlay.ts";
import type { FileChange } from "../file-change.ts";
import { kindOf } from "../files/kind.ts";
import { contains, type Place, slashed } from "../folder.ts";
import { globFilter, listFiles } from "../search/list-files.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "../search/ripgrep.ts";
import { isBinary } from "../text/encoding.ts";
import { wellFormed } from "../text/lossless-text.ts";
import { type Replacement, SourceText } from "../text/spans.ts";
import { defineTool, type Plan, type ToolContext, ToolError } from "../tool.ts";
import { RegexReplacer } from "./regex-replacer.ts";

const MOST_MATCHES = 100_000;
const MOST_BYTES = 64 * 1024 * 1024;

type Finder = (source: SourceText, name: string) => Replacement[] | Promise<Replacement[]>;
type CountedChange = FileChange & { count: number };

export const replace = defineTool({
  name: "replace",
  args: ["pattern", "replacement", "path", "glob", "regex", "preview"],
  partOf: "edit_file",
  description:
    "Replace text in all files under path; with regex, $1 is a group. " +
    "It skips what grep skips. preview shows the diff and changes nothing.",
  level: "write",
  input: z.strictObject({
    pattern: z.string().min(1),
    replacement: z.string(),
    path: z.string().optional(),
    glob: z.string().min(1).optional(),
    regex: z.boolean().optional(),
    preview: z.boolean().optional(),
  }),
  async prepare({ pattern, replacement, path = ".", glob, regex, preview }, context) {
    const place = context.folder.locate(path);
    const { places, notes } = await filesAt(place, glob, context);
    const replacer = regex ? await RegexReplacer.start(pattern, replacement, MOST_MATCHES, context.signal) : undefined;
    const text = wellFormed(replacement);
    const find: Finder = (source, name) =>
      replacer?.find(source, name) ?? source.find(pattern, MOST_MATCHES + 1).spans.map((span) => ({ ...span, text }));
    const changes = await changesIn(places, find, context).finally(() => replacer?.close());

    const total = changes.reduce((sum, { count }) => sum + count, 0);
    const outcome = `${plural(total, "replacement")} in ${plural(changes.length, "file")}`;
    const details = { counts: { replacements: total, files: changes.length } };
    const forTheRest = preview ? "Narrow the path or the glob for them." : "Use grep to find them.";
    const report = (title: string, lines: string[]): string => {
      const shown = linesWithin([title, ...notes, ...lines], context.budget);
      const left = 1 + notes.length + lines.length - shown.length;
      return [...shown, ...(left > 0 ? [`[${plural(left, "more line")} not shown. ${forTheRest}]`] : [])].join("\n");
    };
    const previewOf = (title: string, lines: string[]): Plan => ({
      summary: `preview replace in ${place.shown}`,
      level: "read",
      execute: () => ({ text: report(title, lines), outcome, details }),
    });
    if (changes.length === 0) {
      const hint = `The pattern was taken as ${regex ? "a regular expression" : "plain text"}. ${SKIPPED_NOTE}`;
      const title = `Nothing to replace in ${plural(places.length, "file")}. ${hint}`;
      if (preview) return previewOf(title, []);
      throw new ToolError(report(title, []));
    }
    if (preview) {
      const diff = (await describeInStretches(changes)).diff.trimEnd().split("\n");
      return previewOf(`Preview of ${outcome}. Nothing was changed.`, diff);
    }
    const counts = changes.map((change) => `${change.place.shown}: ${change.count}`);
    if (places[0] !== place) counts.push(`[${SKIPPED_NOTE}]`);
    const summary = `replace in ${place.shown}`;
    return { summary, changes, execute: () => ({ text: report(`Made ${outcome}.`, counts), outcome, details }) };
  },
});

/** The files to look in, with those that the batch has yet to create, and notes on any that cannot be. */
async function filesAt(
  place: Place,
  glob: string | undefined,
  context: ToolContext,
): Promise<{ places: Place[]; notes: string[] }> {
  const { files, folder } = context;
  const created = files
    .changes()
    .filter((change) => change.before === null && contains(place.real, change.place.real))
    .map((change) => slashed(relative(place.real, change.place.real)));
  const isNewFolder = created.length > 0 && !existsSync(place.real);
  if (files.isStaged(place) || (!isNewFolder && kindOf(place) === "file")) return { places: [place], notes: [] };

  const wanted = glob ? await globFilter(glob) : () => true;
  const { paths, complete } = isNewFolder ? { paths: [], complete: true } : await listFiles(place, context, wanted);
  const notes = complete ? [] : [UNREADABLE_NOTE];
  const places = [...new Set([...paths, ...created.filter(wanted)])]
    .sort()
    .map((path) => folder.placeOf(join(place.real, path)))
    .filter(({ real, shown }) => {
      const fits = (statSync(real, { throwIfNoEntry: false })?.size ?? 0) <= LARGEST_WHOLE_FILE;
      if (!fits) notes.push(`[${shown} is over 16 MiB and was not searched.]`);
      return fits;
    });
  return { places, notes };
}

async function changesIn(places: Place[], find: Finder, { files, signal }: ToolContext): Promise<CountedChange[]> {
  const changes: CountedChange[] = [];
  const left = { matches: MOST_MATCHES, bytes: MOST_BYTES };
  for (const place of places) {
    await setImmediate();
    signal.throwIfAborted();
    const before = files.read(place);
    if (before === null || isBinary(before)) continue;
    const source = new SourceText(before);
    const found = await find(source, place.shown);
    if (found.length === 0) continue;
    left.matches -= found.length;
    left.bytes -= found.reduce((sum, { text }) => sum + text.length, before.length);
    if (left.matches < 0 || left.bytes < 0) {
      throw new ToolError("That is over 100,000 matches or 64 MiB of files. Narrow the path, the glob or the pattern.");
    }
    const after = source.replaceEach(found);
    if (!after.equals(before)) changes.push({ place, before, after, count: found.length });
  }
  return changes;
}
