import { resolve } from "node:path";
import { ANY_NUMBER, defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { countFlag } from "../../args/count-flag.ts";
import { sessionTable } from "../../display/sessions.ts";
import { summarised } from "../../display/work.ts";
import { note, print, printJson, warn } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth sessions [QUERY...]",
  details: "A query finds the sessions in which one message, result or title has all of its words.",
  example: "hearth sessions date parser --json",
  flags: {
    cwd: { short: "C", value: "DIR", about: "Only the sessions of this folder" },
    parent: { value: "ID", about: "That session's sub-agents" },
    limit: { short: "n", value: "N", about: "How many to show (default 30)" },
    cursor: { value: "N", about: "Go on where the last page ended" },
    json: { about: "Print a JSON array" },
  },
  words: [0, ANY_NUMBER],
  async run(words, flags) {
    const query = words.join(" ") || undefined;
    const filter = {
      query,
      parentId: flags.parent,
      cwd: flags.cwd && resolve(flags.cwd),
      limit: countFlag("limit", flags.limit) ?? 30,
      cursor: countFlag("cursor", flags.cursor),
    };
    const { sessions, nextCursor } = await withHearth(async (hearth) => {
      const page = await hearth.call("session/list", filter);
      return { ...page, sessions: await summarised(hearth, page.sessions, warn) };
    });
    if (flags.json) printJson(sessions);
    else if (sessions.length > 0) print(sessionTable(sessions));
    else
      note(
        query || flags.cwd || flags.parent
          ? "No session matches."
          : 'No sessions yet. Start one with: hearth "your task"',
      );
    if (nextCursor) note(`There are more. Add: --cursor ${nextCursor}`);
    return EXIT.done;
  },
});
