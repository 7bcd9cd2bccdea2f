// Finds the files that a reply names, for a host that can open them.

export interface FileLink {
  path: string;
  line?: number;
}

const PATH = String.raw`(?:[a-z]:\\)?[\p{L}\p{N}_@./\\-]+\.[a-z]\w*`;
const WHOLE = new RegExp(String.raw`^(${PATH})(?:(?::|#L)(\d+)(?:[:-]L?\d+)?)?$`, "iu");
const IN_PROSE = new RegExp(String.raw`(?<![^\s(\["'])(${PATH}:\d+(?:[:-]\d+)?)(?![\w/])`, "iu");

/** Reads `src/a.ts`, `src/a.ts:12:3` or `src/a.ts#L12`. */
export function fileLinkOf(text: string): FileLink | undefined {
  const [, path, line] = WHOLE.exec(text) ?? [];
  return path ? { path, line: line ? Number(line) : undefined } : undefined;
}

/** Prose in pieces, of which every second one is a file with a line. */
export function splitAtFiles(prose: string): string[] {
  return prose.split(IN_PROSE);
}
