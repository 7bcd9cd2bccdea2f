import type { ParseError } from "jsonc-parser";
import type { Node } from "web-tree-sitter";
import { withTree } from "./grammars.ts";
import type { Grammar } from "./languages.ts";
import { indentationFault } from "./python-indentation.ts";

export type Syntax = Grammar | "json" | "jsonc" | "yaml";

export interface SyntaxProblem {
  /** Both count from 1. */
  line: number;
  column: number;
  message: string;
  /** The line, or of a long one the part around the column. */
  excerpt: string;
}

interface Fault {
  offset: number;
  message: string;
}

const EXCERPT_REACH = 80;

/** The first thing that keeps a text from parsing. JSON whose `earlier` version had comments is taken for JSONC. */
export async function syntaxError(source: {
  syntax: Syntax;
  text: string;
  earlier?: string;
}): Promise<SyntaxProblem | undefined> {
  const { syntax, earlier = "" } = source;
  const text = source.text.replaceAll("\r\n", "\n");
  const fault = await faultIn(syntax, text, earlier);
  return fault && locate(fault, text);
}

async function faultIn(syntax: Syntax, text: string, earlier: string): Promise<Fault | undefined> {
  if (syntax === "json" || syntax === "jsonc") return jsonFault(text, syntax === "jsonc", earlier);
  if (syntax === "yaml") return (await import("./yaml.ts")).yamlFault(text);
  // Some grammars need a line end to close the last statement.
  const fault = await withTree(
    syntax,
    `${text}\n`,
    (root) => treeFault(root) ?? (syntax === "python" ? indentationFault(root, text) : undefined),
  );
  return fault && syntax === "cpp" ? withTree(syntax, `${withoutCIdioms(text)}\n`, treeFault) : fault;
}

function treeFault(root: Node): Fault | undefined {
  if (!root.hasError) return undefined;
  let node = root;
  for (let inner: Node | undefined = root; inner; inner = node.children.find((child) => child.hasError)) node = inner;
  if (node.isMissing)
    return { offset: node.startIndex, message: `missing ${node.isNamed ? node.type : `"${node.type}"`}` };
  // An error that runs to the end starts with whatever parsed well before it.
  const stray = node.children.find((child) => child.childCount === 0 && !child.isExtra) ?? node;
  return { offset: stray.startIndex, message: "cannot be parsed from here" };
}

/** Rewrites what is good C, or a common macro, but no C++ to the grammar. Every character keeps its place. */
function withoutCIdioms(text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]/g, " ");
  return text
    .replace(/^# *if.{0,20}__cplusplus.*\n\s*(?:extern "C"\s*\{|\}).*\n\s*# *endif/gm, blank)
    .replace(
      /\b(?:class|new|delete|this|template|namespace|try|catch|throw|operator|private|public)\b(?=\s*[-=,;).[])/g,
      (word) => "_".repeat(word.length),
    )
    .replace(/\b\w{0,40}for_?each\w{0,40}\(.{0,200}\)(?= *\{?$)/gim, (loop) => "for(;;)".padEnd(loop.length))
    .replace(/^[A-Z][A-Z\d_]+(?= +\w+[ *]+\w)|^__[A-Z_]+$|\b_Noreturn\b/gm, blank)
    .replace(/(?<=\) )(?:__\w+|[A-Z][A-Z\d_]+)(?=;)/g, blank);
}

async function jsonFault(text: string, isJsonc: boolean, earlier: string): Promise<Fault | undefined> {
  const { parse, printParseErrorCode, stripComments } = await import("jsonc-parser");
  const firstError = (lenient: boolean): ParseError | undefined => {
    const errors: ParseError[] = [];
    parse(text, errors, { disallowComments: !lenient, allowTrailingComma: lenient, allowEmptyContent: lenient });
    return errors[0];
  };
  const error = firstError(false) && firstError(isJsonc || stripComments(earlier) !== earlier);
  if (!error) return undefined;
  const words = printParseErrorCode(error.error).replace(/\B[A-Z]/g, " $&");
  return { offset: error.offset, message: words.toLowerCase() };
}

function locate({ offset, message }: Fault, text: string): SyntaxProblem {
  const at = Math.min(offset, text.trimEnd().length);
  const lines = text.slice(0, at).split("\n");
  const start = lines.at(-1) ?? "";
  const [rest = ""] = text.slice(at, at + EXCERPT_REACH).split("\n");
  return {
    line: lines.length,
    column: start.length + 1,
    message,
    excerpt: (start.slice(-EXCERPT_REACH) + rest).trim(),
  };
}
