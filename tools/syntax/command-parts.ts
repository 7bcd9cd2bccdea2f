import type { Node } from "web-tree-sitter";
import { withTree } from "./grammars.ts";
import { WILDCARD } from "./wildcard.ts";

const GROUPS = new Set(["program", "list", "pipeline", "redirected_statement", "negated_command", "subshell"]);
const OPERATORS = new Set(["&&", "||", "|", "|&", ";", "&", "!", "(", ")"]);
const PLUMBING = ["pipeline", "file_redirect", "negated_command", "||", "&"];
const FREE_REDIRECT = /^(?:(?:\d?(?:>>?|<)|&>>?) *\/dev\/null|\d?[<>]&[\d-])$/;

/** Where the grammar and bash split words differently: joined lines, and any white space but blank, tab and LF. */
const READ_DIFFERENTLY = /\\\n|[^\S \t\n]|[^\P{Cc}\t\n]/u;
const EXPANDS_UNQUOTED = /[\s\\$`*?[\]{}()]|(?:^|[=:])~/;
const EXPANDS_IN_QUOTES = /[$`]|\\["\\]/;

/** The words of each simple command in a script, or `undefined` if the script does anything more than run them. */
export function commandParts(script: string): Promise<string[][] | undefined> {
  return partsBy(literalOf, script);
}

/** Like `commandParts`, but a word may hold `WILDCARD`. */
export function commandPatterns(script: string): Promise<string[][] | undefined> {
  return partsBy(patternOf, script);
}

type WordReader = (node: Node) => string | undefined;

async function partsBy(wordOf: WordReader, script: string): Promise<string[][] | undefined> {
  if (READ_DIFFERENTLY.test(script)) return undefined;
  const parts = await withTree("bash", script, (root) => (root.hasError ? undefined : partsOf(root, script, wordOf)));
  return parts?.length ? parts : undefined;
}

/** Like `commandParts`, for commands that only follow one another and print straight to whoever ran them. */
export async function commandSequence(script: string): Promise<string[][] | undefined> {
  const isPlumbed = await withTree("bash", script, (root) => root.descendantsOfType(PLUMBING).length > 0);
  return isPlumbed ? undefined : commandParts(script);
}

function partsOf(node: Node, script: string, wordOf: WordReader): string[][] | undefined {
  if (OPERATORS.has(node.type) || isFreeRedirect(node)) return [];
  if (GROUPS.has(node.type)) return allOrNone(node.children.map((child) => partsOf(child, script, wordOf)))?.flat();
  if (node.type !== "command" || !isSeparatedByBlanks(node.children, script)) return undefined;
  const words = allOrNone(node.children.filter((child) => !isFreeRedirect(child)).map(wordOf));
  return words && [words];
}

function isFreeRedirect(node: Node): boolean {
  return node.type === "file_redirect" && FREE_REDIRECT.test(node.text);
}

function isSeparatedByBlanks(nodes: Node[], script: string): boolean {
  return nodes.slice(1).every((node, index) => /^[ \t]+$/.test(script.slice(nodes[index]?.endIndex, node.startIndex)));
}

/** The word that bash will pass on, if that is certain. */
function literalOf(node: Node): string | undefined {
  switch (node.type) {
    case "word":
    case "number":
      return EXPANDS_UNQUOTED.test(node.text) ? undefined : node.text;
    case "raw_string":
      return node.text.slice(1, -1);
    case "string":
      return EXPANDS_IN_QUOTES.test(node.text) ? undefined : node.text.slice(1, -1);
    case "command_name":
    case "concatenation":
      return allOrNone(node.children.map(literalOf))?.join("");
    default:
      return undefined;
  }
}

function patternOf(node: Node): string | undefined {
  if (node.type !== "word") return literalOf(node);
  const pattern = node.text.replaceAll("*", WILDCARD);
  return EXPANDS_UNQUOTED.test(pattern) ? undefined : pattern;
}

function allOrNone<Item>(items: (Item | undefined)[]): Item[] | undefined {
  return items.every((item) => item !== undefined) ? items : undefined;
}

/** Syntax in which every program that runs is a `command` node. Arithmetic, `[[` and `${x@P}` can run a value. */
const OPEN_SYNTAX = new Set([
  ...GROUPS,
  ...`for_statement while_statement do_group if_statement elif_clause else_clause compound_statement test_command
  unary_expression binary_expression test_operator command command_name command_substitution variable_assignment
  word number string string_content raw_string concatenation comment simple_expansion expansion variable_name
  special_variable_name file_redirect file_descriptor heredoc_redirect heredoc_start heredoc_body heredoc_end`.split(
    /\s+/,
  ),
]);

export interface CommandTraces {
  /** `isLiteral` if each of its words is passed on as it stands. */
  commands: { words: string[]; isLiteral: boolean }[];
  /** The files that are redirected from. */
  read: string[];
  written: string[];
  /** Nothing runs but `commands`, and each is named by a plain word. */
  showsItsPrograms: boolean;
  /** No file is reached but by a word of `commands` or `written`, as it stands. */
  showsItsPaths: boolean;
}

/** Every command and every redirect's target, however deep in a script, with the quoting taken off. */
export function commandTraces(script: string): Promise<CommandTraces> {
  return withTree("bash", script.replaceAll("\\\n", ""), (root) => {
    const commands = root.descendantsOfType("command").map((node) => {
      // The grammar takes the words after a redirect for more of its targets.
      const redirects = node.parent?.childrenForFieldName("redirect") ?? [];
      const strays = redirects.flatMap((redirect) => redirect.childrenForFieldName("destination").slice(1));
      const words = [...node.childrenForFieldName("name"), ...node.childrenForFieldName("argument"), ...strays];
      return { words: words.map(unquoted), isLiteral: words.every(isLiteral) };
    });
    const redirects = root.descendantsOfType("file_redirect").filter((node) => !isFreeRedirect(node));
    const filesAfter = (operator: RegExp): Node[] =>
      redirects
        .filter((node) => operator.test(node.text))
        .flatMap((node) => node.childrenForFieldName("destination").slice(0, 1));
    const targets = filesAfter(/^[\d&]*>/);
    const read = filesAfter(/^\d*<(?!&)/).map(unquoted);
    const showsItsPrograms = !root.hasError && !READ_DIFFERENTLY.test(script) && hidesNoProgram(root, script);
    const showsItsPaths =
      showsItsPrograms &&
      commands.every((command) => command.isLiteral) &&
      targets.length === redirects.length &&
      targets.every(isLiteral) &&
      root.descendantsOfType(["variable_assignment", "test_command"]).length === 0;
    return { commands, read, written: targets.map(unquoted), showsItsPrograms, showsItsPaths };
  });
}

function isLiteral(node: Node): boolean {
  return literalOf(node) !== undefined;
}

function hidesNoProgram(node: Node, script: string): boolean {
  if (!OPEN_SYNTAX.has(node.type)) return false;
  // `-v` works out a subscript, however either of them is quoted.
  if (node.type === "test_command" && /\s-v\s|.\[/s.test(unquoted(node))) return false;
  switch (node.type) {
    case "command_name":
      return isLiteral(node);
    case "command":
      if (!isSeparatedByBlanks(node.children, script)) return false;
      break;
    case "expansion":
      return /^\$\{\w+\}$/.test(node.text);
    case "word":
    case "string_content":
      return !/`|\$[([{]/.test(node.text);
    case "heredoc_body":
      return /^['"]/.test(node.parent?.descendantsOfType("heredoc_start")[0]?.text ?? "") || !/[$`]/.test(node.text);
    case "file_redirect":
      if (node.childrenForFieldName("destination").length > 1) return false;
      break;
    case "heredoc_redirect":
      if (node.childrenForFieldName("argument").length > 0) return false;
      break;
    case "command_substitution":
    case "compound_statement":
    case "subshell":
    case "test_command":
      if (/^(`|\$?\(\(|\[\[)/.test(node.text)) return false;
  }
  return node.namedChildren.every((child) => hidesNoProgram(child, script));
}

function unquoted({ text }: Node): string {
  return text.replace(/\\(.)|\$?'([^']*)'|\$?"((?:[^"\\]|\\.)*)"/gs, (_, escaped, raw, quoted) => {
    return escaped ?? raw ?? quoted.replace(/\\(["\\$`])/g, "$1");
  });
}
