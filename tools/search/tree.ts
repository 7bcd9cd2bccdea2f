import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { requireFolder } from "../files/kind.ts";
import { offerNearNames } from "../files/near-names.ts";
import { pacer } from "../pace.ts";
import { defineTool } from "../tool.ts";
import { listFiles } from "./list-files.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "./ripgrep.ts";

interface Branch {
  folders: Map<string, Branch>;
  files: string[];
  /** Of the files at any depth. */
  count: number;
}

export const tree = defineTool({
  name: "tree",
  args: ["path", "depth"],
  partOf: "list_dir",
  description: "A folder's files as a tree.",
  level: "read",
  input: z.strictObject({
    path: z.string().optional(),
    depth: z.int().min(1).max(50).optional().describe("Default 3"),
  }),
  prepare({ path = ".", depth = 3 }, context) {
    const place = context.folder.locate(path);
    return {
      summary: `tree ${place.shown}`,
      async execute() {
        await offerNearNames(place, context);
        requireFolder(place);
        const { paths, complete } = await listFiles(place, context);
        if (paths.length === 0 && complete)
          return { text: `No files. ${SKIPPED_NOTE}`, outcome: "no files", details: { counts: { files: 0 } } };
        const root = newBranch();
        const pace = pacer(context.signal);
        for (const found of paths.sort()) {
          add(root, found);
          await pace();
        }

        // All of a shallower tree says more than the start of a deep one.
        let levels = 1;
        const fits = (rows: string[]): boolean => linesWithin(rows, context.budget).length === rows.length;
        while (levels < depth && fits(rowsOf(root, levels + 1))) levels++;
        const all = rowsOf(root, levels);
        const rows = linesWithin(all, context.budget);
        if (rows.length < all.length) rows.push(`[${all.length - rows.length} more not shown. Use glob to narrow.]`);
        else if (levels < depth) rows.push(`[Cut to depth ${levels}. Give a folder as path to see into it.]`);
        if (!complete) rows.push(UNREADABLE_NOTE);
        return {
          text: rows.join("\n"),
          outcome: plural(paths.length, "file"),
          details: { counts: { files: paths.length } },
        };
      },
    };
  },
});

function newBranch(): Branch {
  return { folders: new Map(), files: [], count: 0 };
}

function add(branch: Branch, path: string): void {
  branch.count++;
  const slash = path.indexOf("/");
  if (slash === -1) {
    branch.files.push(path);
    return;
  }
  const name = path.slice(0, slash);
  const inner = branch.folders.get(name) ?? newBranch();
  branch.folders.set(name, inner);
  add(inner, path.slice(slash + 1));
}

function rowsOf({ folders, files }: Branch, levels: number, indent = ""): string[] {
  const folderRows = [...folders].flatMap(([name, inner]) =>
    levels === 1
      ? [`${indent}${name}/ (${plural(inner.count, "file")})`]
      : [`${indent}${name}/`, ...rowsOf(inner, levels - 1, `${indent}  `)],
  );
  return folderRows.concat(files.map((name) => indent + name));
}
