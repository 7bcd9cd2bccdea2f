import { resolve } from "node:path";
import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { agentRemarks, agentsTable } from "../../display/agents.ts";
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
    if (json) printJson(list);
    else print(agentsTable(list));
    for (const remark of agentRemarks(list)) note(remark);
    for (const problem of list.problems) complain(printableLine(problem));
    return list.problems.length > 0 ? EXIT.failed : EXIT.done;
  },
});
