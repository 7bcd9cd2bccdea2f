import { HARMLESS_OPTIONS, type HarmlessOptions } from "./harmless-options.ts";
import { evaluatesItsArguments, isFilter, programName } from "./programs.ts";

/** For programs and scripts that the table lacks: names that commonly run something or write anywhere. */
const SUSPECT_OPTIONS =
  "basetemp config eval exec node-options open-files output receive-pack script-shell toolexec upload-pack".split(" ");

/** Whether the words from `start` on may make a command do more than those before them say. */
export function goesBeyond(words: string[], start: number): boolean {
  if (isFilter(words)) return false;
  if (evaluatesItsArguments(words)) return true;
  const name = programName(words[0] ?? "");
  const key = [`${name} ${words[1]}`, name].find((each) => Object.hasOwn(HARMLESS_OPTIONS, each));
  const known = key === undefined ? undefined : HARMLESS_OPTIONS[key];
  const args = words.slice(Math.max(start, 1));
  if (!known) return args.some(isSuspect);
  if (known.script?.test(words.slice(1).find((word) => !word.startsWith("-")) ?? "") === false) return true;

  const options = new Set(known.options.split(/\s+/));
  const dashes = known.passesOn ? words.indexOf("--") : -1;
  const firstPassedOn = dashes === -1 ? args.length : dashes - (words.length - args.length);
  // A value is judged like any other word, so no mistake about who takes one can hide an option.
  return args.some((arg, index) => (index > firstPassedOn ? isSuspect(arg) : !isHarmless(arg, options, known)));
}

function isHarmless(arg: string, options: Set<string>, { singleDash, harmfulOperand }: HarmlessOptions): boolean {
  if (!/^-\S/.test(arg) || arg === "--") return !harmfulOperand?.test(arg);
  if (options.has(arg) || (/^-\d+[a-zA-Z]?$/.test(arg) && singleDash && options.has("-0"))) return true;
  if (singleDash || arg.startsWith("--")) {
    const [name = "", ...value] = arg.split("=");
    return options.has(name) && !harmfulOperand?.test(value.join("="));
  }
  for (const [index, letter] of [...arg.slice(1)].entries()) {
    if (options.has(`-${letter}=`)) return !harmfulOperand?.test(arg.slice(index + 2));
    if (!options.has(`-${letter.replace(/\d/, "0")}`)) return false;
  }
  return true;
}

function isSuspect(arg: string): boolean {
  const [, dashes, name = ""] = /^(--?)([^=]+)/.exec(arg) ?? [];
  const abbreviates = (option: string): boolean => dashes === "--" && name.length > 1 && option.startsWith(name);
  return arg.startsWith("-O") || SUSPECT_OPTIONS.some((option) => name.startsWith(option) || abbreviates(option));
}
