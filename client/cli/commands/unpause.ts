import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { shortId } from "../../display/format.ts";
import { complain, note } from "../io/output.ts";
import { pausedSince } from "../steps/lasting-notes.ts";

export const command = defineCommand({
  usage: "hearth unpause [ID]",
  details:
    "Ends `hearth pause`, and lends this shell's key and variables to the work that has paused for lack of them. " +
    "With an id, only that session is lent them. It exits 3 if some work stays paused.",
  example: "hearth unpause 3fa8",
  flags: {},
  completes: ["sessions"],
  words: [0, 1],
  run: ([sessionId]) =>
    withHearth(async (hearth) => {
      const wasPaused = (await pausedSince(hearth)) !== undefined;
      const { resumed, stillPaused } = await hearth.call("work/unpause", { sessionId });
      if (wasPaused) note("Goals and watches go on.");
      for (const id of resumed) note(`Session ${shortId(id)} goes on, with this shell's environment.`);
      for (const { sessionId: id, reason } of stillPaused) complain(`Session ${shortId(id)} stays paused. ${reason}`);
      if (!wasPaused && resumed.length + stillPaused.length === 0) note("Nothing was paused.");
      return stillPaused.length > 0 ? EXIT.stopped : EXIT.done;
    }),
});
