import { join } from "node:path";
import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { NOTE_ROOM } from "../budget.ts";
import { requireFolder } from "../files/kind.ts";
import { offerNearNames } from "../files/near-names.ts";
import { bytesInHand, wholeFile } from "../files/small-file.ts";
import { pacer } from "../pace.ts";
import { isBinary } from "../text/encoding.ts";
import { defineTool, type ReadHost, type ToolContext } from "../tool.ts";
import { LEFT_OUT_ROOM, leftOut } from "./left-out.ts";
import { globFilter, listFiles } from "./list-files.ts";
import { SKIPPED_NOTE, UNREADABLE_NOTE } from "./ripgrep.ts";

const DEFAULT_BYTES = 30_000;

export const subtree = defineTool({
  name: "subtree",
  args: ["path", "bytes", "glob"],
  partOf: "read_file",
  description: "Read a folder's files, as many as fit.",
  level: "read",
  input: z.strictObject({
    path: z.string().optional(),
    bytes: z.int().min(1).optional().describe(`Of the files together, default ${DEFAULT_BYTES}`),
    glob: z.string().min(1).optional().describe("Only these files, such as *.ts"),
  }),
  prepare({ path = ".", bytes: allowed = DEFAULT_BYTES, glob }, context: ToolContext<ReadHost>) {
    const { folder, files, budget, signal } = context;
    const place = folder.locate(path);
    return {
      summary: `subtree ${place.shown}`,
      async execute() {
        await offerNearNames(place, context);
        requireFolder(place);
        const { paths, complete } = await listFiles(place, context, glob ? await globFilter(glob) : undefined);
        if (paths.length === 0 && complete)
          return { text: `No files. ${SKIPPED_NOTE}`, outcome: "no files", details: { counts: { files: 0 } } };

        const sections: string[] = [];
        const left = { unfit: [] as string[], notText: [] as string[] };
        let bytesLeft = allowed;
        let room = budget - NOTE_ROOM - 2 * LEFT_OUT_ROOM;
        const pace = pacer(signal);
        for (const found of shallowFirst(paths)) {
          await pace();
          const file = folder.placeOf(join(place.real, found));
          let bytes: Buffer | undefined;
          try {
            bytes = bytesInHand(file, files, Math.min(bytesLeft, room));
          } catch {
            left.notText.push(found);
            continue;
          }
          const section = bytes && bytes.length <= bytesLeft && wholeFile(file, bytes, room, context);
          if (!bytes || !section) {
            (bytes && isBinary(bytes) ? left.notText : left.unfit).push(found);
            continue;
          }
          sections.push(section);
          bytesLeft -= bytes.length;
          room -= section.length + 2;
        }

        const outcome = `${sections.length} of ${plural(paths.length, "file")}`;
        const prefix = place.shown === "." ? "" : `${place.shown}/`;
        const notes = [
          left.unfit.length > 0 && `[No room for: ${leftOut(left.unfit, prefix)}. Read those, or narrow path or glob.]`,
          left.notText.length > 0 && `[Binary or unreadable: ${leftOut(left.notText, prefix)}.]`,
          !complete && UNREADABLE_NOTE,
        ];
        return {
          text: [...sections, ...notes.filter(Boolean)].join("\n\n"),
          outcome,
          details: { counts: { files: sections.length }, hasMore: sections.length < paths.length },
        };
      },
    };
  },
});

function shallowFirst(paths: string[]): string[] {
  const byDepth: string[][] = [];
  for (const path of paths.sort()) {
    const depth = path.split("/").length;
    byDepth[depth] ??= [];
    byDepth[depth].push(path);
  }
  return byDepth.flat();
}
