export interface Arguments {
  /** By name, such as `-n` or `--lines`. */
  options: Set<string>;
  operands: string[];
}

/**
 * Splits words as getopt does, or gives nothing if an option is not in `known`. There, an option that ends in `=` needs
 * a value, one that ends in `?` may have a value in the same word, and `-0` stands for a count such as `-20`.
 */
export function splitArguments(words: string[], known: string): Arguments | undefined {
  const allowed = new Set(known.split(/\s+/));
  const found: Arguments = { options: new Set(), operands: [] };
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") found.operands.push(...rest.splice(0));
    else if (!/^-./s.test(word)) found.operands.push(word);
    else if (!(allowed.has("-0") && /^-\d+$/.test(word))) {
      for (const { name, hasValue } of optionsIn(word)) {
        found.options.add(name);
        const needsValue = allowed.has(`${name}=`);
        // A program that did not take the next word for the value would take it for an option.
        if (needsValue && !hasValue && /^-\D/.test(rest.shift() ?? "")) return undefined;
        if (needsValue || allowed.has(`${name}?`)) break;
        if (!allowed.has(name) || (hasValue && name.startsWith("--"))) return undefined;
      }
    }
  }
  return found;
}

function optionsIn(word: string): { name: string; hasValue: boolean }[] {
  if (word.startsWith("--")) return [{ name: word.replace(/=.*/s, ""), hasValue: word.includes("=") }];
  return [...word.slice(1)].map((letter, index, all) => ({ name: `-${letter}`, hasValue: index < all.length - 1 }));
}

export function hasAny({ options }: Arguments, names: string): boolean {
  return names.split(" ").some((name) => options.has(name));
}
