import { resolve } from "node:path";
import type { FilesUndone } from "../../../protocol/methods/methods.ts";
import { oneLine, plural } from "../../../protocol/text.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { findSession, withHearth } from "../../args/connection.ts";
import { colourDiff } from "../../display/diff.ts";
import { printableLine } from "../../display/printable.ts";
import { styleFor } from "../../display/style.ts";
import { complain, print, printJson, warn } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth undo [ID]",
  details:
    "Takes back the last turn that changed files; run it again to go further back. What you and other sessions " +
    "changed since is kept, and on a conflict nothing is touched. Without an id, it takes the folder's latest session.",
  example: "hearth undo 3fa8 --dry-run",
  flags: {
    to: { value: "TURN", about: "That turn and all after it" },
    conversation: { about: "Rewind the conversation, and leave the files" },
    both: { about: "Rewind the conversation and the files" },
    batch: { about: "The folder's last `hearth batch`, in place of a turn" },
    "dry-run": { about: "Show what would change" },
    json: { about: "Print the result as JSON" },
  },
  completes: ["sessions"],
  words: [0, 1],
  run([id], { to: turnId, conversation, both, batch, "dry-run": dryRun, json }) {
    if (conversation && both) throw new UsageError("Choose either --conversation or --both.");
    if (batch && (id || turnId || conversation || both)) throw new UsageError("--batch has no session or turns.");
    const what = both ? "both" : conversation ? "conversation" : "files";
    return withHearth(async (hearth) => {
      const result: FilesUndone & { turns?: string[]; prompt?: string } = batch
        ? await hearth.call("tools/undo", { cwd: resolve("."), dryRun })
        : await hearth.call("session/undo", { sessionId: (await findSession(hearth, id)).id, turnId, what, dryRun });
      const isInVain = what === "files" && result.files.length === 0 && result.skipped.length > 0;
      const code = isInVain ? EXIT.failed : EXIT.done;
      if (json) {
        printJson(result);
        return code;
      }
      const { turns, files, diff, skipped, prompt } = result;
      if (dryRun && diff) print(colourDiff(diff, styleFor(process.stdout)).join("\n"));
      const subject = turns ? plural(turns.length, "turn") : "the last batch";
      const effects = [
        what !== "conversation" && `${plural(files.length, "file")} put back`,
        what !== "files" && "conversation rewound",
      ];
      if (isInVain)
        complain(`Nothing of ${subject} can be undone.${dryRun ? "" : " The next undo goes further back."}`);
      else print(`${dryRun ? "Would undo" : "Undid"} ${subject}: ${effects.filter(Boolean).join(", ")}.`);
      for (const file of files) print(`  ${printableLine(file)}`);
      if (prompt) print(`The prompt was: ${printableLine(oneLine(prompt, 200))}`);
      for (const line of skipped) warn(`Not undone: ${line}`);
      return code;
    });
  },
});
