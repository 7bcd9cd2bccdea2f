import type { Node } from "web-tree-sitter";
import { oneLine } from "../../protocol/text.ts";
import { DEFINITIONS } from "./definitions.ts";
import { TooSlow, withTree } from "./grammars.ts";
import type { Grammar } from "./languages.ts";
import type { CodeSymbol, Outline } from "./outline.ts";

const LONGEST_NAME = 100;
const HAVE_METHODS = new Set(["class", "class <<", "struct", "impl", "trait", "interface"]);

/** The parser thread's job behind `map`. */
export async function outline({ grammar, text }: { grammar: Grammar; text: string }): Promise<Outline> {
  try {
    return await withTree(grammar, text, (root) => ({ symbols: symbolsIn(root, grammar), hasErrors: root.hasError }));
  } catch (error) {
    if (error instanceof TooSlow) return { skipped: "too slow to parse" };
    throw error;
  }
}

function symbolsIn(root: Node, grammar: Grammar): CodeSymbol[] {
  const rules = DEFINITIONS[grammar];
  const symbols: CodeSymbol[] = [];
  const enclosing: { kind: string; end: number }[] = [];
  for (const node of root.descendantsOfType(Object.keys(rules))) {
    const rule = rules[node.type];
    const found = typeof rule === "string" ? { kind: rule, name: node.childForFieldName("name") } : rule?.(node);
    if (!found?.name || found.name.isMissing) continue;
    const { name, label = name.text, whole = node } = found;

    while ((enclosing.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= node.startIndex) enclosing.pop();
    const isMethod = found.kind === "function" && HAVE_METHODS.has(enclosing.at(-1)?.kind ?? "");
    const kind = isMethod ? "method" : found.kind;
    const { row, column } = unqualified(name).startPosition;
    const end = whole.endPosition;
    symbols.push({
      kind,
      name: oneLine(label, LONGEST_NAME),
      depth: enclosing.length,
      line: whole.startPosition.row + 1,
      endLine: end.column === 0 ? end.row : end.row + 1,
      nameAt: [row + 1, column],
    });
    enclosing.push({ kind, end: whole.endIndex });
  }
  return symbols;
}

/** The `run` of `Task::run` or `exports.run`. */
function unqualified(name: Node): Node {
  const last = name.childForFieldName("name") ?? name.childForFieldName("property");
  return last ? unqualified(last) : name;
}
