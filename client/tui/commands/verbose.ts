import { type SlashCommand, switched } from "./command.ts";

export const verbose: SlashCommand<"feed" | "options"> = {
  about: "Show tool results in full, or in a line",
  takes: "[on|off]",
  run({ options, feed }, argument) {
    options.verbose = switched(argument, options.verbose);
    feed.note(`Results are shown ${options.verbose ? "in full" : "in a line"}.`);
  },
};
