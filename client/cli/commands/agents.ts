import { resolve } from "node:path";
import { columns, oneLine } from "../../../protocol/text.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { printableLine } from "../../display/printable.ts";
import { complain, note, print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth agents [DIR] [--json]",
  details: "Loads the definitions afresh, and exits with 1 if any has a fault. Run one with --agent ID.",
  example: "hearth agents",
  flags: { json: { about: "Print JSON" } },
  words: [0, 1],
  async run([folder = "."], { json }) {
    const list = await withHearth((hearth) => hearth.call("agents/list", { cwd: resolve(folder) }));
    const rows = list.agents.map(({ id, canBeSpawned, description, file }) => [
      id,
      canBeSpawned ? "spawnable" : "main only",
      `${oneLine(description, 100)}${file ? ` (${file})` : ""}`,
    ]);
    rows.unshift(["orchestrator", "default", "does the work itself, or delegates it"]);
    if (json) printJson(list);
    else print(columns(rows.map((row) => row.map(printableLine))));
    for (const file of list.heldBack) note(`${printableLine(file)} loads only after \`hearth trust\`.`);
    for (const problem of list.problems) complain(printableLine(problem));
    return list.problems.length > 0 ? EXIT.failed : EXIT.done;
  },
});
