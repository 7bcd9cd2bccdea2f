import { ANY_NUMBER, defineCommand } from "../../args/command.ts";
import { findSession, withHearth } from "../../args/connection.ts";
import { printable } from "../../display/printable.ts";
import { Narrator } from "../io/narrator.ts";
import { complain, print } from "../io/output.ts";
import { cancelOnInterrupt, EXIT_OF_STATUS } from "../steps/turn-end.ts";

export const command = defineCommand({
  usage: "hearth compact [FOCUS...]",
  details: "Prints the summary. Your own messages are kept word for word, and nothing is deleted from the log.",
  example: 'hearth compact "keep the details of the schema"',
  flags: { session: { short: "s", value: "ID", about: "That session, and not the folder's latest" } },
  words: [0, ANY_NUMBER],
  run: (words, flags) =>
    withHearth(async (hearth) => {
      const session = await findSession(hearth, flags.session);
      const narrator = new Narrator({ streams: false });
      const { status, text, reason } = await session.compact(words.join(" "), {
        signal: cancelOnInterrupt(),
        onEvent: (event) => narrator.event(event),
      });
      if (text) print(printable(text));
      if (reason) complain(reason);
      return EXIT_OF_STATUS[status];
    }),
});
