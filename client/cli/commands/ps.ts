import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { boardRows, fetchBoard } from "../../display/board.ts";
import { hasTerminal, print, printJson } from "../io/output.ts";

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
    const sessions = await withHearth(fetchBoard);
    if (json) printJson(sessions);
    else print(boardRows(sessions).join("\n"));
    return EXIT.done;
  },
});
