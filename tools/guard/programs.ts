import { gh, glab } from "./forge.ts";
import { git } from "./git.ts";
import { grep, ripgrep } from "./grep.ts";
import { readFlags, type StandIn, type Translation, withCountFlag } from "./stand-in.ts";

/** The programs that an op can stand in for. */
export const PROGRAMS: ReadonlyMap<string, Translation> = new Map(
  Object.entries({
    cat,
    head: fileEnd("head"),
    tail: fileEnd("tail"),
    sed,
    ls,
    tree,
    find,
    grep,
    rg: ripgrep,
    git,
    gh,
    glab,
  }),
);

function cat(args: string[]): StandIn[] {
  return readFlags(args, "n,number").words.map((path) => ({ tool: "read_file", path, needs: "file" }));
}

function fileEnd(tool: "head" | "tail"): Translation {
  return (args) => {
    const flags = readFlags(withCountFlag(args), "n,lines=");
    return flags.words.map((path) => ({ tool, path, needs: "file", input: { lines: flags.count("lines") ?? 10 } }));
  };
}

function sed(args: string[]): StandIn[] | undefined {
  const flags = readFlags(args, "n,quiet");
  const [script = "", path, another] = flags.words;
  const [, first, last = first] = /^([1-9]\d{0,8})(?:,(\d{1,9}))?p$/.exec(script) ?? [];
  const limit = Number(last) - Number(first) + 1;
  if (!flags.has("quiet") || !path || another !== undefined || !(limit > 0)) return undefined;
  return [{ tool: "read_file", path, needs: "file", input: { offset: Number(first), limit } }];
}

/** `-l` is not among its flags, since the op gives no sizes, modes or times. */
function ls(args: string[]): StandIn[] {
  const { words } = readFlags(args, "a,all A,almost-all 1 F p");
  return (words.length > 0 ? words : ["."]).map((path) => ({ tool: "list_dir", path, needs: "folder" }));
}

/** With no depth it shows everything, so the op is asked for the most that it allows. */
function tree(args: string[]): StandIn[] {
  const { words, count } = readFlags(args, "L=");
  const input = { depth: Math.min(count("L") ?? 50, 50) };
  return (words.length > 0 ? words : ["."]).map((path) => ({ tool: "tree", path, needs: "folder", input }));
}

/** The op finds no folders, so the search must be for files: by `-type f`, or by an extension. */
function find([path = "", ...tests]: string[]): StandIn[] | undefined {
  const at = tests.indexOf("-name");
  const pattern = at === -1 ? "" : (tests[at + 1] ?? "");
  const others = tests.filter((_, index) => index !== at && index !== at + 1).join(" ");
  const wantsFiles = others === "-type f" || (others === "" && /^\*.*\.\w+$/.test(pattern));
  if (!wantsFiles || path.startsWith("-") || !/^[\w.*?-]+$/.test(pattern)) return undefined;
  return [{ tool: "glob", path, needs: "folder", input: { pattern } }];
}
