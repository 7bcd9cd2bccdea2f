import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { BoardReader, pausedLine, plainBoard } from "../../display/board.ts";
import { hasTerminal, note, print, printJson } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth ps",
  details:
    "On a terminal the board is live: answer with y, n or a, and attach with Enter. Otherwise it is printed once.",
  example: "hearth ps --json | jq '.[] | select(.state == \"waiting\")'",
  flags: { json: { about: "Print a JSON array, once" } },
  words: [0, 0],
  async run(_words, { json }) {
    if (!json && hasTerminal() && process.env.TERM !== "dumb") {
      const [{ runChat }, { runBoard }] = await Promise.all([
        import("../../tui/main.ts"),
        import("../../tui/board.ts"),
      ]);
      return runChat({}, runBoard);
    }
    const { sessions, pausedSince } = await withHearth((hearth) => new BoardReader(hearth).read());
    if (json) printJson(sessions);
    else print(plainBoard(sessions));
    if (pausedSince !== undefined) note(pausedLine(pausedSince));
    return EXIT.done;
  },
});
