import { common, createLowlight } from "lowlight";

/** A piece of a line. `kind` is the grammar's name for it, such as `keyword`. */
export interface Token {
  text: string;
  kind?: string;
}

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

const lowlight = createLowlight(common);
const LONGEST_CODE = 50_000;

/** The tokens of each line, or nothing if the language is unknown or the code too long. */
export function tokenize(code: string, language: string): Token[][] | undefined {
  if (!lowlight.registered(language) || code.length > LONGEST_CODE) return undefined;
  const rows: Token[][] = [[]];
  const { children } = lowlight.highlight(language, code, { prefix: "" });
  for (const { text, kind } of children.flatMap((node) => tokensOf(node)))
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) rows.push([]);
      if (piece) rows.at(-1)?.push({ text: piece, kind });
    }
  return rows;
}

function tokensOf(node: Node, inherited?: string): Token[] {
  if (node.type === "text") return [{ text: node.value, kind: inherited }];
  if (node.type !== "element") return [];
  const [kind] = String(node.properties.className).split(",");
  return node.children.flatMap((child) => tokensOf(child, kind));
}
