import { oneLine } from "../../protocol/text.ts";
import { outlineOfBytes } from "../code/symbol-index.ts";
import type { Place } from "../folder.ts";
import type { CodeSymbol } from "../syntax/outline.ts";
import { type ToolContext, ToolError } from "../tool.ts";
import { consult, filesMentioning, openAll } from "./consult.ts";
import type { LanguageHost } from "./host.ts";
import type { LanguageServer, Staged } from "./language-server.ts";
import { type Locations, type Spot, showSpot, spotsOf } from "./listing.ts";
import { requireServer, serverOf, serversOf } from "./servers.ts";
import { Source } from "./source.ts";

const FORMS = "NAME, PATH:NAME, PATH:LINE:NAME or PATH:LINE:COLUMN";
const TARGET = /^(?:(?<path>.+?):(?:(?<line>\d+):)?)?(?<last>[^:/\\]+)$/;
const MOST_CANDIDATES = 300;
const MOST_LISTED = 20;

/** What a caller pointed at. Lines and columns count from 1. */
export interface Target {
  place?: Place;
  line?: number;
  at: string | number;
}

export interface Found extends Spot {
  name: string;
  lineText: string;
}

export function readTarget(text: string, { folder }: ToolContext<LanguageHost>): Target {
  const { path, line, last } = TARGET.exec(text)?.groups ?? {};
  const isColumn = /^\d+$/.test(last ?? "");
  if (!last || (isColumn && !line)) throw new ToolError(`"${oneLine(text, 100)}" names no symbol. Give ${FORMS}.`);
  return {
    place: path ? folder.locate(path) : undefined,
    line: line ? Number(line) : undefined,
    at: isColumn ? Number(last) : last,
  };
}

export async function askAt<Result>(
  server: LanguageServer,
  method: string,
  { real, position }: Spot,
  more = {},
): Promise<Result> {
  const { uri } = await server.open(real);
  return server.connection.ask(`textDocument/${method}`, { textDocument: { uri }, position, ...more });
}

export async function definitionsOf(spot: Spot, server: LanguageServer): Promise<Spot[]> {
  return spotsOf(await askAt<Locations>(server, "definition", spot));
}

/** The one symbol that a target stands for. */
export async function findTarget(target: Target, context: ToolContext<LanguageHost>, staged?: Staged): Promise<Found> {
  const { place, at } = target;
  if (place) requireServer(place, context.project());
  if (place && typeof at === "number") return atPosition(place, target.line ?? 1, at, context);
  const candidates = await candidatesFor(String(at), target, context);
  const distinct =
    candidates.length > 1 && candidates.length <= MOST_CANDIDATES
      ? await distinguish(candidates, context, staged)
      : candidates;
  const [first] = distinct;
  if (!first)
    throw new ToolError(
      `There is no symbol ${at} in ${place?.shown ?? "the project"}${target.line ? ` on line ${target.line}` : ""}. Give ${FORMS}.`,
    );
  if (distinct.length === 1) return first;
  const lines = distinct
    .slice(0, MOST_LISTED)
    .map((each) => `${showSpot(each, context.folder)}: ${oneLine(each.lineText, 120)}`);
  const rest = distinct.length > MOST_LISTED ? [`… and ${distinct.length - MOST_LISTED} more`] : [];
  throw new ToolError([`${at} is ambiguous. Give one of these positions:`, ...lines, ...rest].join("\n"));
}

/** Opens every file that holds the name. Returns a warning if they were too many. */
export async function openMentions(
  { name, real }: Found,
  server: LanguageServer,
  context: ToolContext<LanguageHost>,
): Promise<string[]> {
  const spec = requireServer(context.folder.placeOf(real), context.project());
  const paths = await filesMentioning(name, ["-w"], [spec], context);
  return openAll(
    paths.filter((path) => context.files.read(context.folder.placeOf(path))),
    server,
  );
}

function sourceAt(place: Place, { files }: ToolContext<LanguageHost>): Source {
  const bytes = files.read(place);
  if (!bytes) throw new ToolError(`${place.shown} does not exist.`);
  return new Source(bytes);
}

function atPosition(place: Place, line: number, column: number, context: ToolContext<LanguageHost>): Found {
  const source = sourceAt(place, context);
  const position = { line: line - 1, character: column - 1 };
  if (line < 1 || line > source.lineCount) throw new ToolError(`${place.shown} has no line ${line}.`);
  const name = source.wordAt(position);
  const lineText = source.line(position.line);
  if (!name)
    throw new ToolError(`There is no name at ${place.shown}:${line}:${column}. The line is: ${oneLine(lineText, 200)}`);
  return { real: place.real, position, name, lineText };
}

/** The definitions that the outlines have; without any, such as for a variable, wherever the name stands. */
async function candidatesFor(
  dotted: string,
  { place, line }: Target,
  context: ToolContext<LanguageHost>,
): Promise<Found[]> {
  const { folder, files, symbols } = context;
  const name = dotted.slice(dotted.lastIndexOf(".") + 1);
  const places = place ? [place] : await placesWith(name, context);
  const defined: Found[] = [];
  const mentioned: Found[] = [];
  for (const each of places.filter((other) => other === place || (folder.admits(other.real) && files.read(other)))) {
    const source = sourceAt(each, context);
    const found = (position: Spot["position"]): Found => ({
      real: each.real,
      position,
      name,
      lineText: source.line(position.line),
    });
    if (name === dotted)
      mentioned.push(
        ...source
          .positionsOf(name)
          .filter((at) => !line || at.line === line - 1)
          .map(found),
      );
    const outline = line ? undefined : await outlineOfBytes(each.real, source.bytes, symbols);
    for (const { nameAt } of outline && "symbols" in outline ? named(dotted, outline.symbols) : []) {
      defined.push(found({ line: nameAt[0] - 1, character: nameAt[1] }));
    }
  }
  return defined.length > 0 ? defined : mentioned;
}

async function placesWith(name: string, context: ToolContext<LanguageHost>): Promise<Place[]> {
  const project = context.project();
  const staged = context.files
    .changes()
    .map(({ place }) => place.real)
    .filter((real) => serverOf(real, project));
  const paths = new Set([...(await filesMentioning(name, ["-w"], serversOf(project), context)), ...staged]);
  return [...paths].map((real) => context.folder.placeOf(real));
}

function named(dotted: string, symbols: CodeSymbol[]): CodeSymbol[] {
  const outer: string[] = [];
  return symbols.filter(({ name, depth }) => {
    outer.splice(depth, outer.length, name);
    return `.${outer.join(".").replaceAll("::", ".")}`.endsWith(`.${dotted}`);
  });
}

/** One candidate for each definition that the candidates lead to, preferring the definition itself. */
async function distinguish(candidates: Found[], context: ToolContext<LanguageHost>, staged?: Staged): Promise<Found[]> {
  const project = context.project();
  const nameOf = (spot: Spot): string => showSpot(spot, context.folder);
  const byDefinition = new Map<string, Found>();
  for (const spec of serversOf(project)) {
    const own = candidates.filter(({ real }) => serverOf(real, project)?.name === spec.name);
    if (own.length === 0) continue;
    const sort = async (server: LanguageServer): Promise<void> => {
      for (const candidate of own) {
        const definitions = (await definitionsOf(candidate, server)).map(nameOf).sort();
        const [key] = definitions;
        if (key && (!byDefinition.has(key) || definitions.includes(nameOf(candidate))))
          byDefinition.set(key, candidate);
      }
    };
    await consult(spec, context, sort, { staged });
  }
  return [...byDefinition.values()];
}
