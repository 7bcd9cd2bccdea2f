import { common, createLowlight } from "lowlight";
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
  const code = lines.join("\n");
  if (!lowlight.registered(language) || code.length > LONGEST_CODE) return lines;
  const { children } = lowlight.highlight(language, code, { prefix: "" });
  return children
    .map((node) => paint(node, undefined))
    .join("")
    .split("\n");
}

function paint(node: Node, inherited: keyof Style | undefined): string {
  if (node.type === "text") return inherited ? node.value.replace(/.+/g, style[inherited]) : node.value;
  if (node.type !== "element") return "";
  const [name = ""] = String(node.properties.className).split(",");
  return node.children.map((child) => paint(child, COLOURS[name] ?? inherited)).join("");
}
