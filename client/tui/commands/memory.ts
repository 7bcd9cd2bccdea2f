import { relative } from "node:path";
import { printableLine } from "../../display/printable.ts";
import { homeShort } from "../../display/sessions.ts";
import { editFile } from "../terminal/external-editor.ts";
import { style } from "../text/theme.ts";
import type { SlashCommand } from "./command.ts";

export const memory: SlashCommand<"hearth" | "session" | "status" | "feed" | "surface"> = {
  about: "List the instruction files, and open one in $EDITOR",
  async run({ hearth, session, status, feed, surface }) {
    const { files, problems } = await hearth.call("session/instructions", { sessionId: session.id });
    for (const problem of problems) feed.note(printableLine(problem), style.yellow);
    if (files.length === 0) return feed.note("There are no instruction files. /init has the model write AGENTS.md.");
    const items = files.map(({ path, globs }) => {
      const way = relative(status.info.cwd, path);
      const label = printableLine(way.startsWith("..") ? homeShort(path) : way);
      return { value: path, label, description: globs && printableLine(`for ${globs.join(", ")}`) };
    });
    if (!surface.lend) return feed.say(items.map(({ label, description }) => [label, description].join(" ").trim()));
    const path = await surface.pick("Instructions", items);
    if (!path) return;
    await surface.lend(async () => editFile(path));
    feed.note(`What you changed in ${printableLine(homeShort(path))} holds from the next turn on.`);
  },
};
