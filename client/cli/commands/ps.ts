import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { BoardReader, pausedLine, plainBoard } from "../../display/board.ts";
import { summarised } from "../../display/work.ts";
import { hasTerminal, note, print, printJson, warn } from "../io/output.ts";
import { TASK_FLAGS, taskStarter } from "../steps/board-task.ts";

export const command = defineCommand({
  usage: "hearth ps [FLAGS]",
  details:
    "On a terminal the board is live: start a task with t, answer with y, n or a, review with d, land with L, and " +
    "attach with Enter. Otherwise it is printed once. All flags but --json are for the tasks that it starts.",
  example: 'hearth ps --yolo --until "npm test"',
  flags: { ...TASK_FLAGS, json: { about: "Print a JSON array, once" } },
  words: [0, 0],
  async run(_words, { json, ...flags }) {
    if (!json && hasTerminal() && process.env.TERM !== "dumb") {
      const startTask = taskStarter(flags);
      return (await import("../../tui/main.ts")).runBoard(flags, startTask);
    }
    const [stray] = Object.keys(flags);
    if (stray)
      throw new UsageError(`--${stray} is for the tasks that the live board starts, and this one prints once.`);
    const { sessions, pausedSince } = await withHearth(async (hearth) => {
      const state = await new BoardReader(hearth).read();
      return { ...state, sessions: await summarised(hearth, state.sessions, warn) };
    });
    if (json) printJson(sessions);
    else print(plainBoard(sessions));
    if (pausedSince !== undefined) note(pausedLine(pausedSince));
    return EXIT.done;
  },
});
