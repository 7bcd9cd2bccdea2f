import { basename, dirname, join } from "node:path";
import { kindOf } from "../files/kind.ts";
import type { Place } from "../folder.ts";
import type { ToolHost } from "../tool.ts";
import { globFilter } from "./list-files.ts";
import { ripgrep } from "./ripgrep.ts";

const LONGEST_LINE = 500;
const LINE_RECORD = /^\.\/([^\0]+)\0(\d+)([:-])(.*?)\r?$/s;
const BINARY_RECORD = /^\.\/([^\0]+?)[\0:] ?(?:WARNING: stopped searching )?binary file /;

export interface LineQuery {
  pattern: string;
  glob?: string;
  ignore_case?: boolean;
  literal?: boolean;
  context?: number;
  limit: number;
  /** The text to search, in place of the one file on disk. */
  content?: Buffer;
}

export interface FoundLine {
  real: string;
  /** 0 where a binary file matches. */
  number: number;
  /** False for a line of context. */
  isMatch: boolean;
  text: string;
}

export interface FoundLines {
  lines: FoundLine[];
  /** There are matches past the limit. */
  hasMore: boolean;
  complete: boolean;
}

/** The first matches in a file or folder, in order of path and line. */
export async function findLines(place: Place, query: LineQuery, host: ToolHost): Promise<FoundLines> {
  const found = await search(place, query, [], host);
  // Which matches a parallel search meets first is chance, so one that is cut is made again in order.
  if (found.hasMore) return search(place, query, ["--sort=path"], host);
  found.lines.sort((left, right) => Number(left.real > right.real) - Number(left.real < right.real));
  return found;
}

async function search(place: Place, query: LineQuery, order: string[], host: ToolHost): Promise<FoundLines> {
  const isFile = query.content !== undefined || kindOf(place) === "file";
  const cwd = isFile ? dirname(place.real) : place.real;
  const wanted = query.glob && !isFile ? await globFilter(query.glob) : () => true;
  const target = isFile ? `./${basename(place.real)}` : ".";
  const args = [...order, ...argsFor(query), query.content ? "-" : target];

  const lines: FoundLine[] = [];
  let matches = 0;
  let startOfName = "";
  const onRecord = (piece: string) => {
    const record = query.content ? piece.replace(/^<stdin>/, () => target) : startOfName + piece;
    const [, path, number = 0, mark = ":", text = "[binary file matches]"] =
      LINE_RECORD.exec(record) ?? BINARY_RECORD.exec(record) ?? [];
    // A file name with a line break in it arrives in pieces.
    startOfName = path === undefined ? `${record}\n` : "";
    if (path === undefined || !wanted(path) || !host.folder.admits(join(cwd, path))) return true;
    const isMatch = mark === ":";
    if (isMatch && ++matches > query.limit) return false;
    lines.push({ real: join(cwd, path), number: Number(number), isMatch, text });
    return true;
  };
  const { complete } = await ripgrep({ cwd, args, input: query.content, separator: "\n", onRecord }, host);
  return { lines, hasMore: matches > query.limit, complete };
}

function argsFor(query: LineQuery): string[] {
  return [
    "--null",
    "--with-filename",
    "--line-number",
    "--no-context-separator",
    "--crlf",
    "--engine=auto",
    `--max-columns=${LONGEST_LINE}`,
    "--max-columns-preview",
    `--context=${query.context ?? 0}`,
    ...(query.ignore_case ? ["--ignore-case"] : []),
    ...(query.literal ? ["--fixed-strings"] : []),
    `--regexp=${query.pattern}`,
  ];
}
