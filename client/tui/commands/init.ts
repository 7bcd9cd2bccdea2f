import type { SlashCommand } from "./command.ts";

const TASK = `Write AGENTS.md at the top of this repository, for an engineer who is new to it. If there is one, improve \
it: keep what is still true, mend what is not, and add what is missing.

First read the README, the build and CI files, and enough of the source and its tests to know. Then give, in under 60 lines:
- the commands to build, lint and test, and to run one test, as the project's files have them;
- how the parts fit together, where that takes several files to see;
- the conventions and traps that are particular to this project.

Leave out general advice, lists of files, and whatever you did not check. Do not repeat what other instruction files, \
such as CLAUDE.md, already say. Change no other file.`;

export const init: SlashCommand<"send"> = {
  about: "Have the model write or improve AGENTS.md",
  takes: "[NOTE]",
  isPrompt: true,
  run: (chat, note) => chat.send(`${TASK}\n\n${note}`.trim(), "queue", undefined, `/init ${note}`.trim()),
};
