import type { Folder, Place } from "../../tools/folder.ts";
import { filesReadBy } from "../../tools/read-only/readers.ts";
import type { CommandReach } from "../../tools/shell/command-reach.ts";
import { mayChangeItsArguments, programName } from "../../tools/shell/programs.ts";

const MOST_FOLDERS = 16;

/** The places that a script's words would name if they are paths, from each folder that its `cd`s could reach. */
export class CommandPlaces {
  private folders = ["."];

  /** `folder` must refuse nothing. */
  constructor(
    private readonly script: Pick<CommandReach, "commands" | "read" | "written">,
    private readonly folder: Folder,
  ) {
    for (const [program, ...args] of script.commands) {
      if (program !== "cd" && program !== "pushd") continue;
      const reached = this.placesOf([args.at(-1) ?? "~"]).map(({ real }) => real);
      this.folders = [...new Set([...reached.reverse(), ...this.folders])].slice(0, MOST_FOLDERS);
    }
  }

  /** For each file that is plainly read, the places that it may be. The commands of `ssh` read another machine's files. */
  read(): Place[][] {
    const { commands, read } = this.script;
    if (commands.some(([program = ""]) => programName(program) === "ssh")) return [];
    const operands = commands.flatMap(([program = "", ...args]) => filesReadBy(programName(program), args));
    return [...new Set([...operands, ...read])].map((word) => this.placesOf([word])).filter(({ length }) => length > 0);
  }

  written(): Place[] {
    return this.placesOf(this.script.written);
  }

  /** By programs such as `cp` and `rm`. */
  perhapsChanged(): Place[] {
    return this.argumentsOf(this.script.commands.filter(mayChangeItsArguments));
  }

  mentioned(): Place[] {
    return this.argumentsOf(this.script.commands);
  }

  private argumentsOf(commands: string[][]): Place[] {
    const words = new Set(commands.flatMap((each) => each.slice(1)));
    return this.placesOf([...words].map((word) => word.replace(/^[\w-]+=/, "")));
  }

  private placesOf(words: string[]): Place[] {
    return this.folders.flatMap((from) =>
      words.flatMap((word) => {
        try {
          return this.folder.locate(/^([/~]|\w:)/.test(word) ? word : `${from}/${word}`);
        } catch {
          return [];
        }
      }),
    );
  }
}
