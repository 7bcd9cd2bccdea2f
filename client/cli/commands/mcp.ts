import { isSwitchedOn } from "../../../protocol/environment.ts";
import { ANY_NUMBER, defineCommand, EXIT } from "../../args/command.ts";
import { typedPath } from "../../args/typed-path.ts";
import { FLAGS, refuseOthers } from "../mcp/flags.ts";

export const command = defineCommand({
  usage: "hearth mcp [add NAME URL | add NAME -- COMMAND... | list [NAME] | remove|login|logout NAME]",
  details:
    "With a verb, manages the MCP servers that Hearth uses. `list` connects to each.\n\n" +
    "With none, it is an MCP server on stdin and stdout. It offers no shell, and stays in its folder. `hearth undo --batch` takes its writes back.",
  example: "claude mcp add hearth -- hearth mcp",
  flags: FLAGS,
  completes: [["add", "list", "remove", "login", "logout"]],
  words: [0, ANY_NUMBER],
  async run(words, flags) {
    if (words.length > 0) return (await import("../mcp/manage.ts")).manage(words, flags);
    refuseOthers(flags, ["read-only"], "hearth mcp alone");
    const { serve } = await import("../../mcp/server.ts");
    await serve(typedPath(flags.cwd ?? "."), flags["read-only"] || isSwitchedOn(process.env.HEARTH_READ_ONLY));
    return EXIT.done;
  },
});
