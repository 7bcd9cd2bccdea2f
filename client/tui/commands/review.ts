import { promptSettings } from "../../args/turn-flags.ts";
import type { SlashCommand } from "./command.ts";

export const review: SlashCommand<"hearth" | "session" | "options"> = {
  about: "Have a read-only sub-agent review the changes, a branch or a commit",
  takes: "[BRANCH|COMMIT]",
  isPrompt: true,
  async run({ hearth, session, options }, argument) {
    await hearth.call("session/prompt", {
      sessionId: session.id,
      id: crypto.randomUUID(),
      text: `/review ${argument}`.trim(),
      review: { target: argument.trim() || undefined },
      delivery: "queue",
      unattended: "wait",
      settings: promptSettings(options),
    });
  },
};
