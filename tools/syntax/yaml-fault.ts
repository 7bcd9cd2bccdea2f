import { parseAllDocuments } from "yaml";

/** The library looks for repeated keys in time that grows with the square of their number. */
const LONGEST_WITH_UNIQUE_KEYS = 100_000;

export function yamlFault(text: string): { offset: number; message: string } | undefined {
  const uniqueKeys = text.length <= LONGEST_WITH_UNIQUE_KEYS;
  const [error] = parseAllDocuments(text, { prettyErrors: false, uniqueKeys }).flatMap(({ errors }) => errors);
  return error && { offset: error.pos[0], message: error.message };
}
