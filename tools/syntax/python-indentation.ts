import type { Node } from "web-tree-sitter";

const CLAUSES = ["elif_clause", "else_clause", "except_clause", "finally_clause"];

/** The first line that Python would refuse for its indentation. The grammar lets such lines through. */
export function indentationFault(root: Node, text: string): { offset: number; message: string } | undefined {
  /** Nothing for a node that does not start a logical line. */
  const indentOf = ({ startIndex }: Node): string | undefined => {
    let start = startIndex;
    while (text[start - 1] === " " || text[start - 1] === "\t") start--;
    const startsLine =
      start === 0 || text[start - 1] === "\f" || (text[start - 1] === "\n" && text[start - 2] !== "\\");
    return startsLine ? text.slice(start, startIndex) : undefined;
  };
  let first: { offset: number; message: string } | undefined;
  const report = (offset: number, message: string): void => {
    if (!first || offset < first.offset) first = { offset, message };
  };
  const align = (nodes: Node[], expected: string | undefined): void => {
    const stray = expected === undefined ? undefined : nodes.find((node) => (indentOf(node) ?? expected) !== expected);
    if (stray) report(stray.startIndex, "the indentation matches no open block");
  };

  align(statementsOf(root), "");
  for (const block of root.descendantsOfType("block")) {
    const statements = statementsOf(block);
    if (statements[0]) align(statements, indentOf(statements[0]));
    else report(block.startIndex, "an indented block must follow");
  }
  for (const clause of root.descendantsOfType(CLAUSES)) if (clause.parent) align([clause], indentOf(clause.parent));
  for (const decorated of root.descendantsOfType("decorated_definition")) {
    align(statementsOf(decorated), indentOf(decorated));
  }
  return first;
}

function statementsOf(node: Node): Node[] {
  return node.namedChildren.filter((child) => !child.isExtra);
}
