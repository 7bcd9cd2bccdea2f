import { defineCommand, EXIT } from "../../args/command.ts";
import { findSession, withHearth } from "../../args/connection.ts";
import { note } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth cancel [ID]",
  details: "Ends the turn under way and its processes. Without an id, it takes the folder's latest session.",
  example: "hearth cancel 3fa8",
  flags: {},
  completes: ["sessions"],
  words: [0, 1],
  run: ([id]) =>
    withHearth(async (hearth) => {
      const session = await findSession(hearth, id);
      note((await session.cancel()) ? "Cancelled." : "No turn was under way.");
      return EXIT.done;
    }),
});
