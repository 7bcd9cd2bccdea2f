import { existsSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { requireFolder } from "../files/kind.ts";
import { offerNearNames } from "../files/near-names.ts";
import { bytesInHand, SMALL_FILE, withSmallFile } from "../files/small-file.ts";
import { pacer } from "../pace.ts";
import { explainFailure } from "../results.ts";
import { defineTool, type ReadHost, type ToolContext } from "../tool.ts";
import { globFilter, listFiles } from "./list-files.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "./ripgrep.ts";

const MOST_FILES = 500;

export const glob = defineTool({
  name: "glob",
  args: ["pattern", "path"],
  description: "Find files by a pattern such as src/**/*.ts, newest first. Without a slash it matches at any depth.",
  level: "read",
  input: z.strictObject({ pattern: z.string().min(1), path: z.string().optional().describe("Folder to search") }),
  prepare({ pattern, path = "." }, context: ToolContext<ReadHost>) {
    const { folder, budget } = context;
    const named = folder.locate(path);
    // The pattern's leading plain folders say where to look, so `dist/*.js` and `~/notes/*.md` both work.
    const base = /^[^*?[{(!\\]*\//.exec(pattern)?.[0] ?? "";
    const place = folder.locate(isAbsolute(base) || base.startsWith("~/") ? base : join(named.real, base));
    const rest = base ? `./${pattern.slice(base.length) || "**"}` : pattern;
    const nothing = { text: `No files match. ${SKIPPED_NOTE}`, outcome: "no files", details: { counts: { files: 0 } } };
    return {
      summary: `glob ${pattern}${named.shown === "." ? "" : ` in ${named.shown}`}`,
      async execute() {
        await offerNearNames(named, context);
        requireFolder(named);
        if (!existsSync(place.real)) return nothing;
        requireFolder(place);
        const { paths, complete } = await listFiles(place, context, await globFilter(rest));
        if (paths.length === 0 && complete) return nothing;

        const newest = await newestFirst(
          paths.map((found) => join(place.real, found)),
          context.signal,
        );
        const names = newest.slice(0, MOST_FILES).map((real) => folder.placeOf(real).shown);
        const lines = linesWithin(names, budget);
        const left = paths.length - lines.length;
        if (left > 0) lines.push(`[${left} more not shown. Narrow the pattern or the path.]`);
        if (!complete) lines.push(UNREADABLE_NOTE);
        const text = lines.join("\n");
        const only = newest.length === 1 ? newest[0] : undefined;
        return {
          text: only ? withFile(text, only, context) : text,
          outcome: plural(paths.length, "file"),
          details: { counts: { files: paths.length } },
        };
      },
    };
  },
});

function withFile(text: string, real: string, context: ToolContext<ReadHost>): string {
  const place = context.folder.placeOf(real);
  try {
    return withSmallFile(text, place, bytesInHand(place, context.files, SMALL_FILE), context);
  } catch (error) {
    return `${text}\n[It could not be read: ${explainFailure(error)}]`;
  }
}

/** A blocking stat costs a fraction of a pooled one; the pauses keep other sessions moving. */
async function newestFirst(paths: string[], signal: AbortSignal): Promise<string[]> {
  const pace = pacer(signal);
  const dated: { path: string; time: number }[] = [];
  for (const path of paths.sort()) {
    dated.push({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 });
    await pace();
  }
  return dated.sort((left, right) => right.time - left.time).map(({ path }) => path);
}
