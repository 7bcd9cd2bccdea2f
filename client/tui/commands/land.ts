import type { SlashCommand } from "./command.ts";

export const land: SlashCommand<"hearth" | "session"> = {
  about: "Put this session's worktree on its base branch, if the check passes",
  takes: "[--fix] [CHECK]",
  async run({ hearth, session }, argument) {
    const words = argument.trim();
    const fix = /^--fix(\s|$)/.test(words);
    const check = (fix ? words.slice("--fix".length).trim() : words).replace(/^(["'])((?:(?!\1).)*)\1$/s, "$2");
    if (check.startsWith("-")) throw new Error("Give only --fix and then the check, as in: /land --fix npm test");
    await hearth.call("worktree/land", { sessionId: session.id, fix, check: check || undefined });
  },
};
