const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  inverse: [7, 27],
  struck: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Style = Record<keyof typeof CODES, (text: string) => string>;

/** The page uses this file too, and is checked without Node's types. It never calls `styleFor`. */
declare const process: { env: Record<string, string | undefined> };

export const PLAIN: Style = styleOf(true);

/** The terminal's own palette, which suits its theme. Plain for a pipe, a dumb terminal or `NO_COLOR`. */
export function styleFor(stream: { isTTY?: boolean }): Style {
  return styleOf(!stream.isTTY || Boolean(process.env.NO_COLOR) || process.env.TERM === "dumb");
}

function styleOf(isPlain: boolean): Style {
  const painters = Object.entries(CODES).map(([name, [on, off]]) => [
    name,
    (text: string) => (isPlain ? text : `\x1b[${on}m${text}\x1b[${off}m`),
  ]);
  return Object.fromEntries(painters);
}
