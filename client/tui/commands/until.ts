import { readUntil } from "../../args/until-words.ts";
import type { SlashCommand } from "./command.ts";

export const until: SlashCommand<"nextGoal" | "dropNextGoal" | "send" | "feed"> = {
  about: "Go on with the next prompt until this command passes",
  takes: "CHECK",
  async run(chat, argument) {
    if (!argument && chat.nextGoal) return chat.dropNextGoal();
    const { until: goal, task } = await readUntil(argument);
    const head = argument.trim().slice(0, argument.trim().length - task.length);
    chat.nextGoal = { until: goal, line: `/until ${head.trim()}` };
    if (task) await chat.send(task, "queue");
    else chat.feed.note("Now type the task. Esc drops the goal.");
  },
};
