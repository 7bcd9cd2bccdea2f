/** Stands for an unquoted `*` in a parsed word. No script that is understood holds this character. */
export const WILDCARD = "\0";
