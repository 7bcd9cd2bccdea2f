import { messageOf } from "../../protocol/errors.ts";
import { languageOf } from "../syntax/languages.ts";
import { parse } from "../syntax/parser.ts";
import type { Syntax } from "../syntax/syntax-error.ts";
import { decodeText, isBinary } from "../text/encoding.ts";
import type { Check } from "./check.ts";

const LARGEST_FILE = 2 * 1024 * 1024;

/** Files that end in .json although the programs that read them take comments and trailing commas. */
const JSONC =
  /\.jsonc$|[\\/](?:[tj]sconfig[^\\/]*|\.?(?:eslintrc|babelrc|devcontainer|hearth|deno|turbo|tslint|typedoc|pyrightconfig|appsettings[^\\/]*)|\.(?:vscode|zed)[\\/][^\\/]+)\.json$/i;

/** Without a preprocessor, there is no telling whether a line with one of these is wrong. */
const MACRO = /\b(?:__\w|[A-Z][A-Z\d]*_[A-Z\d])|^#/;

function syntaxOf(path: string): Syntax | undefined {
  if (JSONC.test(path)) return "jsonc";
  if (/\.json$/i.test(path)) return "json";
  return /\.ya?ml$/i.test(path) ? "yaml" : languageOf(path);
}

/** Has the parser load its grammar for a file, ahead of the file's check. */
export async function loadSyntaxOf(path: string): Promise<void> {
  const syntax = syntaxOf(path);
  if (syntax) await parse("syntaxError", { syntax, text: "" });
}

export const syntaxCheck: Check = {
  name: "syntax",
  reads: "bytes",
  appliesTo: ({ real }) => syntaxOf(real) !== undefined,
  // A new file may be a template or a fixture that is not meant to parse, and it spoils nothing that worked.
  stops: ({ before }) => before !== null,
  wayPast: ({ shown }) =>
    `If the text is right and the grammar is behind, repeat the change in one batch with ` +
    `accept_syntax ${JSON.stringify({ path: shown })} (for hearth batch, accept_syntax:${shown}).`,
  async run({ place, bytes, earlier }) {
    const syntax = syntaxOf(place.real);
    if (!syntax || !bytes || isBinary(bytes)) return { status: "skipped", reason: "it is not text" };
    if (bytes.length > LARGEST_FILE) return { status: "skipped", reason: "it is over 2 MiB" };
    try {
      const problem = await parse("syntaxError", {
        syntax,
        text: decodeText(bytes),
        earlier: syntax === "json" && earlier ? decodeText(earlier) : undefined,
      });
      if (!problem) return { status: "ok" };
      if (syntax === "cpp" && MACRO.test(problem.excerpt)) {
        const reason = `line ${problem.line} does not parse, which may be due to a macro: ${problem.excerpt}`;
        return { status: "skipped", reason };
      }
      const text = `${place.shown}:${problem.line}:${problem.column}: ${problem.message}: ${problem.excerpt}`;
      // One key for all, since what a parser says after its first error means little.
      return { status: "finding", findings: [{ text, key: "broken" }] };
    } catch (error) {
      return { status: "skipped", reason: `the parser failed: ${messageOf(error)}` };
    }
  },
};
