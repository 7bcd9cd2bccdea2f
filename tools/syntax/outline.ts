/** Something that a file defines. Lines count from 1. */
export interface CodeSymbol {
  /** `function`, `method`, or the language's own word, such as `class`, `impl` or `trait`. */
  kind: string;
  name: string;
  /** How many other symbols enclose this symbol. */
  depth: number;
  line: number;
  endLine: number;
  /**
   * Where its own name starts, without any qualifier. The column is in UTF-16 units from 0, as language servers count.
   */
  nameAt: [line: number, column: number];
}

/** A file's symbols in order of position, or why there are none to give. */
export type Outline = { symbols: CodeSymbol[]; hasErrors: boolean } | { skipped: string };

/** Outlines by a key that names the content that they were made from. */
export interface OutlineStore {
  get(key: string): Outline | undefined;
  set(key: string, outline: Outline): void;
}

/** Raise it when a change to the grammars, definitions.ts or symbols.ts gives some file another outline. */
export const EXTRACTOR_VERSION = 1;
