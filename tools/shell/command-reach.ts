import type { Env } from "../../protocol/environment.ts";
import { parse } from "../syntax/parser.ts";
import { isParsable, partsOf } from "./command-rules.ts";
import { hidesWhatItRuns, mayRunAnExpansion, programName, runsItsArguments } from "./programs.ts";

const MOST_SCRIPTS = 32;
const MOST_WRAPPED_WORDS = 200;

/** All that a script can be seen to do, for the rules that restrict. */
export interface CommandReach {
  commands: string[][];
  /** The sources of its redirects. */
  read: string[];
  /** The targets of its redirects. */
  written: string[];
  /** False if the command may do more. */
  isUnderstood: boolean;
  /** Where it is not understood: every name that it could run a program by, if that much is certain. */
  programs: Set<string> | undefined;
  /** For a command that is not understood: whether it still reaches only the files that its words name. */
  showsItsPaths: boolean;
}

export async function reachOf(command: string, env: Env): Promise<CommandReach> {
  const reach: CommandReach = {
    commands: [],
    read: [],
    written: [],
    isUnderstood: true,
    programs: new Set(),
    showsItsPaths: true,
  };
  const loseTrack = (): CommandReach =>
    Object.assign(reach, { isUnderstood: false, programs: undefined, showsItsPaths: false });
  const scripts = new Set([command]);
  for (const script of scripts) {
    const found = isParsable(script, env) && (await parse("commandTraces", script).catch(() => undefined));
    if (!found || scripts.size > MOST_SCRIPTS) return loseTrack();
    const isUnderstood = (await partsOf(script, env)) !== undefined;
    if (!isUnderstood && !found.showsItsPrograms) loseTrack();
    reach.isUnderstood &&= isUnderstood;
    reach.showsItsPaths &&= isUnderstood || found.showsItsPaths;
    reach.read.push(...found.read);
    reach.written.push(...found.written);
    // Any word counts, since a value such as that of `PAGER=less` may be run too.
    for (const word of script.replace(/["'\\]/g, "").split(/[^\w.+-]+/)) reach.programs?.add(programName(word));
    for (const { words, isLiteral } of found.commands) {
      // Each wrapper has options of its own, so any of its words may be where the real command starts.
      const wrapped = runsItsArguments(words) ? words.slice(1, MOST_WRAPPED_WORDS) : [];
      const commands = [words, ...wrapped.map((_, index) => words.slice(index + 1))];
      reach.commands.push(...commands);
      for (const [program = ""] of commands) reach.programs?.add(programName(program));
      const isHidden = commands.some(hidesWhatItRuns) || (!isLiteral && mayRunAnExpansion(words));
      if (isHidden || wrapped.length >= MOST_WRAPPED_WORDS - 1) loseTrack();
      for (const word of wrapped) if (/[^\w@%+=:,./-]/.test(word)) scripts.add(word);
    }
  }
  return reach;
}

/** Other words may stand between those of the rule, as in `git -C app push`, and `-rf` is also `-f -r`. */
export function mayRun([program = "", ...args]: string[], [named = "", ...wanted]: string[], exact: boolean): boolean {
  if (programName(program) !== programName(named) || (exact && args.length !== wanted.length)) return false;
  const isCluster = (word: string): boolean => /^-[a-z]+$/i.test(word);
  const letters = args.filter(isCluster).join("");
  let next = 0;
  return wanted.every((word) => {
    if (isCluster(word)) return [...word].every((letter) => letters.includes(letter));
    if (word.startsWith("--")) return args.some((arg) => arg === word || arg.startsWith(`${word}=`));
    next = args.indexOf(word, next) + 1;
    return next > 0;
  });
}
