import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { alreadyApplied, lastOutcome, rememberOutcome } from "../changes/applied.ts";
import { sameBytes } from "../file-change.ts";
import { versionOf } from "../seen-files.ts";
import { defineTool } from "../tool.ts";

const MOST_NAMED = 3;

export const applyPatch = defineTool({
  name: "apply_patch",
  args: ["patch..."],
  description:
    'Add, change, delete or rename files with a unified diff or a "*** Begin Patch" patch, all or nothing. ' +
    "Context must match exactly; line numbers need not.",
  level: "write",
  input: z.strictObject({ patch: z.string() }),
  async prepare({ patch }, context) {
    const { planPatch } = await import("./patched-files.ts");
    const { folder, files } = context;
    const earlier = lastOutcome(patch, folder.root);
    if (earlier && [...earlier].every(([real, version]) => versionOf(files.read(folder.locate(real))) === version)) {
      throw alreadyApplied("the files are just as this patch left them");
    }
    const { changes, report } = await planPatch(patch, context);
    if (changes.every(({ before, after }) => sameBytes(before, after))) {
      throw alreadyApplied("the files are as the patch would leave them");
    }
    const outcome = plural(changes.length, "file");
    const lines = linesWithin(report, context.budget);
    if (lines.length < report.length) lines.push(`[${report.length - lines.length} more were applied.]`);
    return {
      summary: `patch ${changes.length > MOST_NAMED ? outcome : changes.map(({ place }) => place.shown).join(", ")}`,
      changes,
      execute() {
        rememberOutcome(patch, folder.root, new Map(changes.map(({ place, after }) => [place.real, versionOf(after)])));
        return { text: lines.join("\n"), outcome };
      },
    };
  },
});
