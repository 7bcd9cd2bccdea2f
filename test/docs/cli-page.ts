// Renders docs/reference/cli.md from the tables behind `hearth --help` and `/help`.
import { flagUsage } from "../../client/args/command.ts";
import { COMMANDS } from "../../client/cli/commands.ts";
import { slashCommands } from "../../client/tui/commands.ts";
import { code, escaped, page, table } from "./markdown.ts";

const flagRows = (flags) =>
  flags.map(([name, flag]) => [
    code(`${flag.short ? `-${flag.short}, ` : ""}${flagUsage(name, flag)}`),
    escaped(flag.about),
  ]);

/** A command that has most of `run`'s flags names the difference. */
function flagsOf(name: string, flags, runFlags): string[] {
  const isShared = (flag) => runFlags[flag] && runFlags[flag].about === flags[flag]?.about;
  const lacking = Object.keys(runFlags).filter((flag) => !isShared(flag));
  const likeRun = name !== "run" && lacking.length < Object.keys(runFlags).length / 2;
  const own = Object.entries(flags).filter(([flag]) => !(likeRun && isShared(flag)));
  const except = lacking.length > 0 ? `, except ${lacking.map((flag) => code(`--${flag}`)).join(", ")}` : "";
  return [
    likeRun ? `Takes the flags of [\`run\`](#hearth-run)${except}.` : "",
    table(["Flag", "Effect"], flagRows(own)),
  ];
}

/** The help indents its lists of verbs and forms. Its prose is left to the guides. */
const listsIn = (details = "") =>
  details
    .split("\n\n")
    .filter((text) => /^ {2}/m.test(text))
    .map((text) => `\`\`\`text\n${text}\n\`\`\``);

export async function cliPage(): Promise<string> {
  const { flags: runFlags } = (await COMMANDS.run.load()).command;
  const sections = await Promise.all(
    Object.entries(COMMANDS).map(async ([name, { about, load }]) => {
      const { usage, details, flags } = (await load()).command;
      return [
        `### hearth ${name}`,
        `${about}: ${usage.split(/\n +/).map(code).join(" or ")}`,
        ...listsIn(details),
        ...flagsOf(name, flags, runFlags),
      ];
    }),
  );
  return page("Commands", "client/", [
    "Look up a command of `hearth` and its flags, or a [slash command](#slash-commands). `hearth COMMAND --help` explains more,\nwith an example. Where a session's `[ID]` is left out, the folder's latest session is meant.",
    "## The command line",
    ...sections.flat(),
    "## Slash commands",
    "Type these in [an interactive session](../start/terminal.md). You can also [add your own](../guides/extensions.md#slash-commands).",
    table(
      ["Command", "Effect"],
      slashCommands().map(({ name, takes, about }) => [code(`/${name}${takes ? ` ${takes}` : ""}`), escaped(about)]),
    ),
  ]);
}
