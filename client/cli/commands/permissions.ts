import { ANY_NUMBER, defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { requestRules } from "../../args/rule-request.ts";
import { print } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth permissions [list | allow|ask|deny RULE | remove RULE]",
  details:
    "A rule is for this project, and looks like bash(npm test), edit(src/**), read(.env), docs(HOST) or mcp(NAME).",
  example: "hearth permissions deny 'bash(git push)'",
  flags: {
    session: { short: "s", value: "ID", about: "Add it to that session only, or include that session's rules" },
    user: { about: "In your config, for all projects" },
  },
  completes: [["list", "allow", "ask", "deny", "remove"]],
  words: [0, ANY_NUMBER],
  async run([verb = "list", ...words], { session: sessionId, user }) {
    if (sessionId !== undefined && user) throw new UsageError("Give only one of --session and --user.");
    const where = sessionId === undefined ? { cwd: process.cwd() } : { sessionId };
    const scope = user ? "user" : undefined;
    print(await withHearth((hearth) => requestRules(hearth, where, scope, verb, words.join(" "))));
    return EXIT.done;
  },
});
