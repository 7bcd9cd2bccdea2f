import { defineCommand, EXIT } from "../../args/command.ts";

export const command = defineCommand({
  usage: "hearth acp",
  details:
    "An editor such as Zed or a JetBrains IDE starts this, and speaks the Agent Client Protocol on its stdin and stdout.",
  example: "hearth acp",
  flags: { login: { about: "Run `hearth login` instead, as an editor does to sign you in" } },
  words: [0, 0],
  async run(_words, { login }) {
    if (login) return Number(await (await import("./login.ts")).command.start([]));
    await (await import("../../acp/main.ts")).serveEditor();
    return EXIT.done;
  },
});
