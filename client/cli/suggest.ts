import { COMMANDS } from "./commands.ts";
import { SURELY_AN_ID } from "./plain-words.ts";

/** Commands of other tools, and what does their job here. */
const ELSEWHERE = new Map([
  ["status", "daemon status"],
  ["start", "daemon start"],
  ["stop", "daemon stop"],
  ["logs", "daemon logs"],
  ["list", "sessions"],
  ["logout", "config unset apiKey"],
]);

const LISTS = ["list", "ls"];

/** Things that are no command's name, each with the verbs that other tools give it, and what does that job here. */
const NOUNS: [nouns: string, verbs: string[], command: string][] = [
  ["worktree worktrees", ["", ...LISTS], "batch git-worktrees"],
  ["worktree worktrees", ["add", "new", "create"], "run --worktree PROMPT"],
  ["worktree worktrees", ["remove", "rm", "delete", "prune"], "discard ID"],
  ["goal goals", LISTS, "ps"],
  ["agent", LISTS, "agents"],
  ["model", LISTS, "models"],
  ["job", LISTS, "jobs"],
  ["approval", LISTS, "approvals"],
  ["rule rules", LISTS, "permissions"],
  ["tool tools ops", LISTS, "batch ops"],
];

/** Such as `worktree list`. More plain words make a sentence, as they do after a command's name. */
function commandForNoun([noun = "", ...rest]: string[]): string | undefined {
  const firstOther = rest.findIndex((word) => word.startsWith("-") || SURELY_AN_ID.test(word));
  const plain = firstOther === -1 ? rest : rest.slice(0, firstOther);
  const [, , command] =
    NOUNS.find(([nouns, verbs]) => nouns.split(" ").includes(noun) && verbs.includes(plain.join(" "))) ?? [];
  const typed = [noun, ...plain].join(" ");
  return command && slip(typed, command, typed);
}

function slip(typed: string, command: string, prompt: string): string {
  return `There is no command "${typed}". Did you mean \`hearth ${command}\`? To send it as a prompt: hearth run ${prompt}`;
}

/** A word that is nearly a command's name, alone or before one of its verbs, is more likely a slip than a prompt. */
export async function suggestCommand(args: string[]): Promise<string | undefined> {
  const [word, ...rest] = args;
  if (word === "help" && rest.length === 1)
    return `There is no command "${rest[0]}". \`hearth help\` lists them. To send it as a prompt: hearth run help ${rest[0]}`;
  const forNoun = commandForNoun(args);
  if (forNoun) return forNoun;
  const [next = "-"] = rest;
  if (!word || !/^[a-z]{3,}$/i.test(word) || !/^(-|[a-z]+$)/.test(next)) return undefined;
  const { closest, distance } = await import("fastest-levenshtein");
  const typed = word.toLowerCase();
  const known = ELSEWHERE.get(typed);
  const name = known ?? closest(typed, [...Object.keys(COMMANDS), "help"]);
  const isShuffled = [...typed].sort().join() === [...name].sort().join();
  if (!known && distance(typed, name) > (typed.length > 5 || isShuffled ? 2 : 1)) return undefined;
  const verb = next.startsWith("-") ? "" : ` ${next}`;
  if (verb && !(await takesVerb(name, next))) return undefined;
  return slip(word, name + verb, word + verb);
}

async function takesVerb(name: string, word: string): Promise<boolean> {
  const verbs = (await COMMANDS[name]?.load())?.command.completes?.[0];
  return Array.isArray(verbs) && verbs.includes(word);
}
