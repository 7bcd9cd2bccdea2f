import { type Arguments, hasAny, splitArguments } from "./arguments.ts";

/** All that a program reads. */
export interface Reads {
  paths: string[];
  /** The program goes down into folders. With `links`, it follows the symlinks that it meets there too. */
  descends?: "folders" | "links";
}

/** Gives nothing unless the arguments are understood, and with them the program writes nothing and runs nothing. */
type Reader = (words: string[]) => Reads | undefined;

function reader(
  known: string,
  readsOf: (found: Arguments) => Reads | undefined = ({ operands }) => ({ paths: operands }),
): Reader {
  return (words) => {
    const found = splitArguments(words, known);
    // Outside Linux, all that follows the first operand may be taken for a file.
    const isAmbiguous =
      process.platform !== "linux" && found?.operands.some((word, n, all) => word !== words.at(n - all.length));
    return found && !isAmbiguous ? readsOf(found) : undefined;
  };
}

function orHere(paths: string[]): string[] {
  return paths.length > 0 ? paths : ["."];
}

function afterPattern(found: Arguments): string[] {
  return found.operands.slice(hasAny(found, "-e --regexp --files") ? 0 : 1);
}

const ENDS = "-0 -q -v -n= -c= --lines= --bytes=";
const SEARCH = `-i -n -w -x -v -l -c -o -q -s -F -P -H -I -a -e= -m= -A= -B= -C= --regexp= --ignore-case --line-number --count
  --word-regexp --invert-match --files-with-matches --files-without-match --only-matching --fixed-strings --quiet
  --max-count= --after-context= --before-context= --no-filename --with-filename`;

const FIND_WORDS = new Set("! ( ) -not -a -and -o -or -empty -prune -print -print0 -quit -xdev -depth".split(" "));
const FIND_TESTS = new Set(
  "-name -iname -path -ipath -regex -iregex -type -maxdepth -mindepth -size -mtime -mmin".split(" "),
);

function find(words: string[]): Reads | undefined {
  const first = words.findIndex((word) => /^[-!(),]/.test(word));
  const paths = first === -1 ? words : words.slice(0, first);
  for (let index = paths.length; index < words.length; index++) {
    const word = words[index] ?? "";
    if (FIND_TESTS.has(word)) index++;
    else if (!FIND_WORDS.has(word)) return undefined;
  }
  return { paths: orHere(paths), descends: "folders" };
}

/** No option here takes the name of a file, so only operands are read. */
export const READERS = new Map<string, Reader>(
  Object.entries({
    cat: reader("-n -b -s -v -e -t -A -E -T --number"),
    cut: reader("-s -b= -c= -d= -f="),
    find,
    grep: reader(
      `${SEARCH} -E -G -L -h -r -R --recursive --extended-regexp --color? --include= --exclude= --exclude-dir=`,
      (found) => {
        const paths = afterPattern(found);
        if (!hasAny(found, "-r -R --recursive")) return { paths };
        return { paths: orHere(paths), descends: hasAny(found, "-R") ? "links" : "folders" };
      },
    ),
    head: reader(ENDS),
    ls: reader("-1 -a -A -l -h -d -F -p -r -t -S -s -i -n -R --all --color?", (found) => ({
      paths: orHere(found.operands),
      descends: hasAny(found, "-R") ? "folders" : undefined,
    })),
    nl: reader("-b= -w="),
    pwd: reader("-L -P"),
    rg: reader(
      `${SEARCH} -S -N -U -u -g= -t= -T= -M= --files --hidden --no-ignore --smart-case --multiline --heading --no-heading
        --glob= --type= --type-not= --context= --max-depth= --max-columns= --color= --sort=`,
      (found) => ({ paths: orHere(afterPattern(found)), descends: "folders" }),
    ),
    sed: reader("-n", ({ operands: [script = "", ...paths] }) =>
      /^\d+(,(\d+|\$))?p(; ?\d+(,(\d+|\$))?p)*$/.test(script) ? { paths } : undefined,
    ),
    sort: reader("-f -h -n -r -u -V -k= -t="),
    tail: reader(ENDS, ({ operands }) =>
      // In the old form `+1f`, tail follows its file for ever.
      operands.some((word) => word.startsWith("+")) ? undefined : { paths: operands },
    ),
    // A second operand is written to.
    uniq: reader("-c -d -i -u", ({ operands }) => (operands.length > 1 ? undefined : { paths: operands })),
    wc: reader("-c -l -m -w -L --lines --words --bytes"),
  }),
);

const ONLY_NAMING = new Set(["find", "ls", "pwd"]);
/** These read their operands too, but no proof covers them, so their options are not known. */
const OTHER_READERS = new Set("base64 bat cmp diff hexdump less more od strings tac xxd".split(" "));
/** Options after which none of those programs takes a value in the next word. */
const WHOLE_OPTION = /^-([dqu]|[a-zA-Z]\d+|-[\w-]+=.*)$/;

/** The words that surely name files whose content the program reads. It may read others too. */
export function filesReadBy(program: string, args: string[]): string[] {
  // The words after a script are its own arguments.
  if (program === "source" || program === ".") return args.slice(0, 1);
  if (OTHER_READERS.has(program)) {
    const mayTakeValue = (word = ""): boolean => word.startsWith("-") && !WHOLE_OPTION.test(word);
    const operands = args.filter((word, index) => !word.startsWith("-") && !mayTakeValue(args[index - 1]));
    // xxd writes to a second operand.
    return program === "xxd"
      ? operands.filter((word) => word === args.find((each) => !each.startsWith("-")))
      : operands;
  }
  const found = ONLY_NAMING.has(program) ? undefined : READERS.get(program)?.(args);
  return found?.paths.filter((path) => path !== "-" && args.includes(path)) ?? [];
}
