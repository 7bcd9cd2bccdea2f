import type { CommandEntry } from "../../args/command.ts";
import { ANY_NUMBER, type Command, defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { candidatesFor } from "../completion/candidates.ts";
import { SHELLS } from "../completion/shells.ts";
import { print } from "../io/output.ts";

export const completionsOf = (table: Record<string, CommandEntry>): Command =>
  defineCommand({
    usage: `hearth completions ${Object.keys(SHELLS).join(" | ")}`,
    details: [
      "Tab then completes commands, flags and session ids. Add one line to the shell's start-up file:",
      ...Object.values(SHELLS).map(({ file, line }) => `  ${file.padEnd(28)}${line}`),
    ].join("\n"),
    example: "hearth completions fish > ~/.config/fish/completions/hearth.fish",
    flags: {
      word: { value: "START", about: "For the scripts: list what this may become after the words that follow --" },
    },
    words: [1, ANY_NUMBER],
    completes: [Object.keys(SHELLS)],
    async run([name = "", ...before], { word }) {
      const shell = Object.hasOwn(SHELLS, name) ? SHELLS[name] : undefined;
      if (!shell) throw new UsageError(`There are no completions for "${name}".`);
      if (word === undefined && before.length > 0) throw new UsageError("Name one shell.");
      const lines = word === undefined ? [shell.script] : (await candidatesFor(table, before, word)).map(shell.format);
      if (lines.length > 0) print(lines.join("\n"));
      return EXIT.done;
    },
  });
