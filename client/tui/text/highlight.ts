import { common, createLowlight } from "lowlight";
import type { Token } from "../../display/diff.ts";
import type { Style } from "../../display/style.ts";
import { style } from "./theme.ts";

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

const lowlight = createLowlight(common);
const LONGEST_CODE = 50_000;

const COLOURS: Record<string, keyof Style> = {
  keyword: "magenta",
  literal: "magenta",
  string: "green",
  regexp: "green",
  addition: "green",
  deletion: "red",
  number: "yellow",
  type: "yellow",
  comment: "dim",
  meta: "dim",
  title: "cyan",
  built_in: "cyan",
  attr: "cyan",
  name: "cyan",
  section: "bold",
};

/** Colours lines of code. Each line stands alone: no colour runs on into the next. */
export function highlight(lines: string[], language: string): string[] {
  const paint = ({ text, colour }: Token): string => (colour ? style[colour](text) : text);
  return tokenize(lines, language)?.map((tokens) => tokens.map(paint).join("")) ?? lines;
}

/** The tokens of each line, or nothing if the language is unknown or the code too long. */
export function tokenize(lines: string[], language: string): Token[][] | undefined {
  const code = lines.join("\n");
  if (!lowlight.registered(language) || code.length > LONGEST_CODE) return undefined;
  const rows: Token[][] = [[]];
  for (const { text, colour } of lowlight
    .highlight(language, code, { prefix: "" })
    .children.flatMap((node) => tokensOf(node)))
    for (const [index, piece] of text.split("\n").entries()) {
      if (index > 0) rows.push([]);
      if (piece) rows.at(-1)?.push({ text: piece, colour });
    }
  return rows;
}

function tokensOf(node: Node, inherited?: keyof Style): Token[] {
  if (node.type === "text") return [{ text: node.value, colour: inherited }];
  if (node.type !== "element") return [];
  const [name = ""] = String(node.properties.className).split(",");
  return node.children.flatMap((child) => tokensOf(child, COLOURS[name] ?? inherited));
}
