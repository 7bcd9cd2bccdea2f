import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Rule } from "../../protocol/content/event-parts.ts";
import type { Env } from "../../protocol/environment.ts";
import { quoteWords } from "../../protocol/settings/permissions.ts";
import { oneLine } from "../../protocol/text.ts";
import type { Folder } from "../folder.ts";
import { parse } from "../syntax/parser.ts";
import { findShell } from "../system-shell.ts";
import { goesBeyond } from "./options.ts";
import { wordsThatDecide } from "./programs.ts";

const LONGEST_PARSED_COMMAND = 10_000;
const MOST_POSSIBLE_FOLDERS = 64;

/**
 * The rules that an answer of "always" would add for this command; none if it is covered already.
 * `env` matters on Windows, where without it the shell is taken to be PowerShell.
 */
export async function rulesNeeded(command: string, folder: Folder, granted: Rule[], env: Env = {}): Promise<Rule[]> {
  if (granted.some((rule) => rule.kind === "script" && rule.text === command)) return [];
  const parts = await partsOf(command, env);
  if (!parts) return [{ kind: "script", text: command }];

  const needed: Rule[] = [];
  for (const words of withoutFreeMoves(parts, folder)) {
    if (![...granted, ...needed].some((rule) => covers(rule, words))) needed.push(ruleFor(words));
  }
  return needed;
}

/** Completes "Always allow ...". */
export function describeRules(rules: Rule[]): string {
  return rules.map(describeRule).join(", ");
}

export function isParsable(command: string, env: Env): boolean {
  return command.length <= LONGEST_PARSED_COMMAND && findShell(env).name !== "PowerShell";
}

export async function partsOf(command: string, env: Env): Promise<string[][] | undefined> {
  if (!isParsable(command, env)) return undefined;
  // Without the parser nothing is understood, so the user is asked.
  return parse("commandParts", command).catch(() => undefined);
}

/** Any `cd` may fail or run in a subshell, so each is judged from every folder that the shell could be in. */
function withoutFreeMoves(parts: string[][], folder: Folder): string[][] {
  let possible: string[] | undefined = [folder.root];
  return parts.filter(([program, target, ...more]) => {
    if (program !== "cd") return true;
    const isPlain = target !== undefined && more.length === 0 && !/^-|(^|\/)\.\.(\/|$)/.test(target);
    const reached: string[] = isPlain && possible ? possible.map((from) => resolve(from, target)) : [];
    const isFree =
      reached.length > 0 && reached.length < MOST_POSSIBLE_FOLDERS && reached.every((path) => isInside(path, folder));
    possible = isFree && possible ? [...new Set([...possible, ...reached])] : undefined;
    return !isFree;
  });
}

function isInside(path: string, folder: Folder): boolean {
  try {
    return folder.locate(path).inside;
  } catch {
    return false;
  }
}

function covers(rule: Rule, words: string[]): boolean {
  if (rule.kind !== "command") return false;
  if (rule.exact) return isDeepStrictEqual(rule.words, words);
  return rule.words.every((word, index) => word === words[index]) && !goesBeyond(words, rule.words.length);
}

function ruleFor(words: string[]): Rule {
  const prefix = goesBeyond(words, 1) ? undefined : wordsThatDecide(words);
  return { kind: "command", words: prefix ?? words, exact: !prefix };
}

function describeRule(rule: Rule): string {
  switch (rule.kind) {
    case "command": {
      const shown = `\`${oneLine(quoteWords(rule.words), 80)}\``;
      return rule.exact ? `exactly ${shown}` : shown;
    }
    case "script":
      return "this exact command";
    case "writes":
      return "edits in this folder";
    case "tool":
      return rule.name;
    case "host":
      return `requests to ${rule.host}`;
  }
}
