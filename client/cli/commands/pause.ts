import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { note } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth pause",
  details:
    "Holds every goal and watch until `hearth unpause`, across restarts too. A command that is running finishes " +
    "first. Ordinary prompts still run.",
  example: "hearth pause",
  flags: {},
  words: [0, 0],
  async run() {
    await withHearth((hearth) => hearth.call("work/pause", {}));
    note("Goals and watches are paused. `hearth unpause` lets them go on.");
    return EXIT.done;
  },
});
