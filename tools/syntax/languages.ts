import { basename, extname } from "node:path";

/** Each grammar with the endings, or whole names, of its files. C is read with the C++ grammar. */
export const FILE_NAMES = {
  bash: ".sh .bash .bashrc .bash_profile .profile",
  "c-sharp": ".cs",
  cpp: ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .ino",
  go: ".go",
  java: ".java",
  javascript: ".js .jsx .mjs .cjs",
  php: ".php",
  python: ".py .pyi .pyw",
  ruby: ".rb .rake .gemspec rakefile gemfile",
  rust: ".rs",
  tsx: ".tsx",
  typescript: ".ts .mts .cts",
};

export type Grammar = keyof typeof FILE_NAMES;

const GRAMMARS = new Map(
  Object.entries(FILE_NAMES).flatMap(([grammar, names]) => names.split(" ").map((name) => [name, grammar as Grammar])),
);

/** The grammar for a file, going by its name. Loads no parser, so any thread may ask. */
export function languageOf(path: string): Grammar | undefined {
  return GRAMMARS.get((extname(path) || basename(path)).toLowerCase());
}
