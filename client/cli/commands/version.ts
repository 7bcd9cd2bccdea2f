import { VERSION } from "../../../protocol/version.ts";
import { defineCommand, EXIT } from "../../args/command.ts";
import { print } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth version",
  example: "hearth --version",
  flags: {},
  words: [0, 0],
  async run() {
    print(VERSION);
    return EXIT.done;
  },
});
