import { createRequire } from "node:module";
import { Language, type Node, Parser } from "web-tree-sitter";
import type { Grammar } from "./languages.ts";

const MOST_SECONDS = 5;

export class TooSlow extends Error {}

const runtime = Parser.init();
const parsers = new Map<Grammar, Promise<Parser>>();

/**
 * Parses `text` and hands its root to `read`. Nodes live in WebAssembly memory and are gone once that returns.
 * Some texts take the parser minutes, so it gives up after `MOST_SECONDS`, and the jobs behind it get their turn.
 */
export async function withTree<Result>(grammar: Grammar, text: string, read: (root: Node) => Result): Promise<Result> {
  const parser = parsers.get(grammar) ?? load(grammar);
  parsers.set(grammar, parser);
  const ready = await parser;
  const deadline = performance.now() + MOST_SECONDS * 1000;
  const tree = ready.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    ready.reset();
    throw new TooSlow(`Parsing took more than ${MOST_SECONDS} seconds.`);
  }
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

async function load(grammar: Grammar): Promise<Parser> {
  await runtime;
  const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
  return new Parser().setLanguage(await Language.load(file));
}
