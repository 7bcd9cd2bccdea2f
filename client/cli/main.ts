import { messageOf, systemCode } from "../../protocol/errors.ts";
import { EXIT, UsageError } from "../args/command.ts";
import { COMMANDS } from "./commands.ts";
import { complain, note, print } from "./io/output.ts";

async function main(args: string[]): Promise<number> {
  const [first = "", ...rest] = args;
  if (first === "--version" || first === "-V") return main(["version"]);
  if (first === "help" && rest.length === 1 && Object.hasOwn(COMMANDS, rest[0] ?? "")) return main([...rest, "--help"]);
  const wantsOverview = [first, ...rest].every((word) => ["help", "--help", "-h"].includes(word));
  if (wantsOverview) {
    print((await import("./help.ts")).overview());
    return EXIT.done;
  }
  const entry = Object.hasOwn(COMMANDS, first) ? COMMANDS[first] : undefined;
  if (entry?.beginsPrompts && (await (await import("./plain-words.ts")).isSentence(entry, rest)))
    return start("run", args);
  if (entry) return start(first, rest);

  const { suggestCommand } = await import("./suggest.ts");
  const suggestion = await suggestCommand(args);
  if (!suggestion) return start("run", args);
  complain(suggestion);
  return EXIT.usage;
}

async function start(name: string, args: string[]): Promise<number> {
  const entry = COMMANDS[name];
  if (!entry) throw new Error(`There is no command ${name}.`);
  const { command } = await entry.load();
  const help = async (): Promise<string> => (await import("./help.ts")).commandHelp(name, command);
  try {
    const outcome = await command.start(args);
    if (outcome === "version") return start("version", []);
    if (outcome !== "help") return outcome;
    print(await help());
    return EXIT.done;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    complain(error.message);
    note(`\n${await help()}`);
    return EXIT.usage;
  }
}

process.stdout.on("error", (error) => {
  // A reader such as `head` has had enough, which is no failure. A full disk is one.
  if (systemCode(error) !== "EPIPE") complain(`Cannot write the output: ${error.message}`);
  process.exit(systemCode(error) === "EPIPE" ? EXIT.done : EXIT.failed);
});

main(process.argv.slice(2))
  .catch((error: unknown) => {
    complain(messageOf(error));
    return EXIT.failed;
  })
  .then((code) => {
    process.exitCode = code;
  });
