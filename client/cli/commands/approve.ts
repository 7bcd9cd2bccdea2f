import { ANY_NUMBER, defineCommand } from "../../args/command.ts";
import { answer } from "../steps/answer.ts";

export const command = defineCommand({
  usage: "hearth approve ID [ANSWER...]",
  details: "For a question from the model, give the answer or a choice's number.",
  example: "hearth approve 9c41 --always",
  flags: {
    always: { short: "a", about: "Allow the like for the rest of the session" },
    project: { short: "p", about: "Allow the like in this project, from now on" },
  },
  words: [1, ANY_NUMBER],
  run: (words, { always, project }) => answer(always || project ? "always" : "allow", words, project),
});
