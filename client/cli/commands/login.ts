import { defineCommand, EXIT } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { login } from "../steps/login.ts";

export const command = defineCommand({
  usage: "hearth login [PROVIDER | HOST]",
  details:
    "Asks for the key without showing it, or reads it from stdin. For a forge's host, such as github.com, it takes a token.",
  example: "hearth login openrouter < key.txt",
  flags: {},
  words: [0, 1],
  async run([provider]) {
    await withHearth((hearth) => login(hearth, provider));
    return EXIT.done;
  },
});
