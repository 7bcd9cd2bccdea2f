import { ANY_NUMBER, defineCommand, UsageError } from "../../args/command.ts";
import { sessionSettings, TURN_FLAGS } from "../../args/turn-flags.ts";
import { hasTerminal } from "../io/output.ts";
import { sessionFromFlags } from "../steps/open-session.ts";

export const command = defineCommand({
  usage: "hearth [chat] [FLAGS]\n       hearth chat [FLAGS] PROMPT...",
  details: "Inside, /help lists the commands and keys. Leaving does not stop a turn.",
  example: "hearth chat -c --effort low",
  flags: TURN_FLAGS,
  words: [0, ANY_NUMBER],
  async run(words, flags) {
    sessionSettings(flags);
    if (!hasTerminal()) throw new UsageError("A chat needs a terminal. For scripts and pipes, use: hearth run PROMPT");
    const { runChat } = await import("../../tui/main.ts");
    const task = words.join(" ").trim();
    return runChat(flags, (hearth) => sessionFromFlags(hearth, flags, { task }), task);
  },
});
