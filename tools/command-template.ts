/** A placeholder, which may have a pair of quotes to itself; or else an escape, a `${variable}` or a quoted string. */
export const PIECE = /(["']?)\{([\w-]+)\}\1|\\.|\$\{[^}]*\}|'[^']*'|"(?:\\.|[^"\\])*"/gs;

/** A placeholder within a longer quoted string, which is how text reaches a second interpreter (`sh -c "… {x}"`). */
export function misplacedPlaceholder(command: string, names: string[]): string | undefined {
  const quoted = [...command.matchAll(PIECE)].filter(([piece, , name]) => !name && /^["']/.test(piece));
  return names.find((name) => quoted.some(([piece]) => new RegExp(`(?<!\\$)\\{${name}\\}`).test(piece)));
}
