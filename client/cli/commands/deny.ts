import { ANY_NUMBER, defineCommand } from "../../args/command.ts";
import { answer } from "../steps/answer.ts";

export const command = defineCommand({
  usage: "hearth deny ID [FEEDBACK...]",
  details: "The model reads the feedback and goes on.",
  example: 'hearth deny 9c41 "use pnpm instead"',
  flags: {},
  words: [1, ANY_NUMBER],
  run: (words) => answer("deny", words),
});
