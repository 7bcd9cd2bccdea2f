import { isSwitchedOn } from "../../../protocol/environment.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { typedPath } from "../../args/typed-path.ts";

export const command = defineCommand({
  usage: "hearth mcp",
  details:
    "An MCP server on stdin and stdout. It offers no shell, and stays in its folder. `hearth undo --batch` takes its writes back.",
  example: "claude mcp add hearth -- hearth mcp",
  flags: {
    cwd: { short: "C", value: "DIR", about: "The folder to serve (default: this one)" },
    "read-only": { about: "Refuse every write, as HEARTH_READ_ONLY does" },
  },
  words: [0, 0],
  async run(_words, flags) {
    const { serve } = await import("../../mcp/server.ts");
    await serve(typedPath(flags.cwd ?? "."), flags["read-only"] || isSwitchedOn(process.env.HEARTH_READ_ONLY));
    return EXIT.done;
  },
});
