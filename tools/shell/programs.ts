const names = (list: string): Set<string> => new Set(list.split(" "));

/** No argument makes these write a file or run a program. `sort`, `uniq`, `sed` and `rg` all can. */
const FILTERS = names("basename cat cmp cut diff dirname du echo false grep head jq ls nl pwd tail tr true wc which");
const TEST_RUNNERS = names("jest mocha phpunit pytest rspec vitest");
const WITH_SUBCOMMANDS = names("bun cargo deno dotnet git go gradle make mvn npm pnpm swift yarn");

/** Subcommands whose arguments are another command, or decide what is destroyed or published. */
const OPEN_ENDED_SUBCOMMANDS = names(
  "bisect branch checkout clean config difftool dlx eval exec explore filter-branch node publish push rebase " +
    "reset restore rm stash submodule switch tool workspace workspaces x",
);

/** The leading words that settle what a command does, or `undefined` if every word matters. */
export function wordsThatDecide(words: string[]): string[] | undefined {
  const [program = "", subcommand, script] = words;
  if (FILTERS.has(program) || TEST_RUNNERS.has(program)) return [program];
  if (!WITH_SUBCOMMANDS.has(program) || !isName(subcommand) || OPEN_ENDED_SUBCOMMANDS.has(subcommand)) return undefined;
  if (subcommand !== "run" && subcommand !== "run-script") return [program, subcommand];
  return isName(script) ? [program, subcommand, script] : undefined;
}

export function isFilter([program = ""]: string[]): boolean {
  return FILTERS.has(program);
}

function isName(word: string | undefined): word is string {
  return word !== undefined && /^\w[\w:.-]*$/.test(word);
}

const SHELLS = names("ash bash csh dash fish ksh powershell pwsh sh tcsh zsh");
const WRAPPERS = names(
  "builtin bunx busybox caffeinate chroot command coproc doas env eval exec flock ionice nice nohup npx parallel " +
    "runuser script setsid ssh stdbuf strace su sudo taskset time timeout trap unshare watch xargs",
);
/** What these run is completed by a file, their input or an earlier command. */
const INDIRECT = names("alias eval hash parallel source xargs");
/** Programs that take an argument for an option, a sum or a variable's name, any of which can hold a command. */
const EVALUATORS = names(". find getopts read wait");
const ALWAYS_EVALUATING = names(
  "[[ bind compgen complete declare enable fc let local mapfile readarray readonly typeset",
);
const NAME_TAKERS = names("export getopts read unset wait");
/** An array's element, a list, or one of the variables whose values bash takes for sums or prompts. */
const EVALUATED_NAME = /[[(]|BASHPID|HISTCMD|OPTIND|PS4|RANDOM|SECONDS/;

const FILE_CHANGERS = names("chmod chown cp dd install ln mkdir mv rm rmdir rsync sed tee touch truncate unlink");

/** Without folder, case or `.exe`, none of which tell two programs apart on every system. */
export function programName(word: string): string {
  return word.toLowerCase().replace(/^.*[\\/]|\.exe$/gs, "");
}

export function mayChangeItsArguments([program = ""]: string[]): boolean {
  return FILE_CHANGERS.has(programName(program));
}

export function runsItsArguments(words: string[]): boolean {
  const [program = "", subcommand = ""] = words;
  const name = programName(program);
  if (name === "find") return hidesWhatItRuns(words);
  return WRAPPERS.has(name) || SHELLS.has(name) || (WITH_SUBCOMMANDS.has(name) && /^(exec|dlx|x)$/.test(subcommand));
}

/** Whether a variable or a wildcard among its words could turn into a command that it runs. */
export function mayRunAnExpansion(words: string[]): boolean {
  const [program = "", subcommand] = words;
  const name = programName(program);
  if (WITH_SUBCOMMANDS.has(name) && !isName(subcommand)) return true;
  if (name === "test") return !/^-[a-z]$/.test(subcommand ?? "") || words.length > 3;
  if (name === "printf") return !/^[%\w]/.test(subcommand ?? "");
  return EVALUATORS.has(name) || runsItsArguments(words);
}

/** Builtins that work out a sum, a subscript or a word list, and so run a `$(...)` in it even if that was quoted. */
export function evaluatesItsArguments([program = "", ...args]: string[]): boolean {
  if (program === "test" || program === "[") return args.includes("-v");
  if (program === "printf") return args[0]?.startsWith("-v") ?? false;
  if (NAME_TAKERS.has(program)) return args.some((arg) => EVALUATED_NAME.test(arg));
  return ALWAYS_EVALUATING.has(program);
}

export function hidesWhatItRuns([program = "", ...args]: string[]): boolean {
  if (evaluatesItsArguments([program, ...args])) return true;
  const name = programName(program);
  if (SHELLS.has(name)) return !/^-[a-z]*c$/.test(args[0] ?? "");
  if (name === "env") return args.some((arg) => /^-\w*S|^--s/.test(arg));
  if (name === "find") return args.some((arg) => /^-(exec|ok)/.test(arg));
  if (name === "git") return args.some((arg) => /^alias\./i.test(arg));
  return INDIRECT.has(name) || (name === "." && /^[^-]/.test(args[0] ?? ""));
}
