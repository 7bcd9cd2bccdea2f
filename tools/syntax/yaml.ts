import yaml from "yaml";
import { DEEPEST_NESTING } from "../../protocol/json/nesting.ts";

/** The library looks for repeated keys in time that grows with the square of their number. */
const LONGEST_WITH_UNIQUE_KEYS = 100_000;

export function parseYaml(text: string, options?: Parameters<typeof yaml.parse>[2]): unknown {
  if (tooDeepAt(text) !== undefined) throw new RangeError(`it nests over ${DEEPEST_NESTING} deep`);
  return yaml.parse(text, options);
}

export function yamlFault(text: string): { offset: number; message: string } | undefined {
  const offset = tooDeepAt(text);
  if (offset !== undefined) return { offset, message: `It nests over ${DEEPEST_NESTING} deep` };
  const uniqueKeys = text.length <= LONGEST_WITH_UNIQUE_KEYS;
  const [error] = yaml.parseAllDocuments(text, { prettyErrors: false, uniqueKeys }).flatMap(({ errors }) => errors);
  return error && { offset: error.pos[0], message: error.message };
}

/** The library recurses until the stack is full, and V8 ends the process if it must compile a regular expression there. */
function tooDeepAt(text: string): number | undefined {
  const parser = new yaml.Parser();
  for (const token of new yaml.Lexer().lex(text)) {
    Array.from(parser.next(token));
    // The stack also holds the document and the value in hand.
    if (parser.stack.length > DEEPEST_NESTING + 2) return parser.offset;
  }
  return undefined;
}
