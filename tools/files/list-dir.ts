import { type Dirent, readlinkSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { defineTool } from "../tool.ts";
import { requireFolder } from "./kind.ts";
import { measuresOf } from "./measures.ts";
import { offerNearNames } from "./near-names.ts";

const MOST_ENTRIES = 1000;

export const listDir = defineTool({
  name: "list_dir",
  op: "ls",
  args: ["path"],
  description: "List one folder, by default the working folder.",
  level: "read",
  input: z.strictObject({ path: z.string().optional(), sizes: z.boolean().optional() }),
  prepare({ path = ".", sizes }, context) {
    const { folder, budget } = context;
    const place = folder.locate(path);
    return {
      summary: `list ${place.shown}`,
      async execute() {
        await offerNearNames(place, context);
        requireFolder(place);
        const entries = (await readdir(place.real, { withFileTypes: true })).sort(foldersFirst);
        if (entries.length === 0)
          return { text: "[The folder is empty.]", outcome: "empty", details: { counts: { entries: 0 } } };
        const listed = entries.slice(0, MOST_ENTRIES);
        // Programs read each line as a name, so they get sizes only by asking.
        const measures = (sizes ?? context.forModel) ? await measuresOf(listed, place.real, context) : [];
        const labels = listed.map(
          (entry, index) => labelOf(entry, place.real) + (measures[index] ? ` (${measures[index]})` : ""),
        );
        const lines = linesWithin(labels, budget);
        const left = entries.length - lines.length;
        if (left > 0) lines.push(`[${left} more not shown. Use glob to narrow the list.]`);
        return {
          text: lines.join("\n"),
          outcome: plural(entries.length, "entry", "entries"),
          details: { counts: { entries: entries.length }, hasMore: left > 0 },
        };
      },
    };
  },
});

function foldersFirst(left: Dirent, right: Dirent): number {
  return Number(right.isDirectory()) - Number(left.isDirectory()) || (left.name < right.name ? -1 : 1);
}

function labelOf(entry: Dirent, parent: string): string {
  if (entry.isSymbolicLink()) return `${entry.name} -> ${readlinkSync(join(parent, entry.name))}`;
  return entry.isDirectory() ? `${entry.name}/` : entry.name;
}
