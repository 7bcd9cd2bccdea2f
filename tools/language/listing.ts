import { fileURLToPath } from "node:url";
import type { Location, LocationLink, Position } from "vscode-languageserver-protocol";
import { oneLine, plural } from "../../protocol/text.ts";
import { linesWithin } from "../budget.ts";
import { readWhole } from "../changes/overlay.ts";
import { type Folder, realPathOf } from "../folder.ts";
import type { ToolContext, ToolOutput } from "../tool.ts";
import { Source } from "./source.ts";

export interface Spot {
  real: string;
  position: Position;
}

export type Locations = Location | (Location | LocationLink)[] | null;

/** The locations that lie in files. A server may also name documents that exist only in its memory. */
export function spotsOf(locations: Locations): Spot[] {
  return [locations ?? []].flat().flatMap((each) => {
    const [uri, range] = "uri" in each ? [each.uri, each.range] : [each.targetUri, each.targetSelectionRange];
    return uri.startsWith("file:") ? { real: realPathOf(fileURLToPath(uri)), position: range.start } : [];
  });
}

export function showSpot({ real, position }: Spot, folder: Folder): string {
  return `${folder.placeOf(real).shown}:${position.line + 1}:${position.character + 1}`;
}

export function inFileOrder(a: Spot, b: Spot): number {
  if (a.real !== b.real) return a.real < b.real ? -1 : 1;
  return a.position.line - b.position.line || a.position.character - b.position.character;
}

/** One line for each spot, with the source there. */
export function listSpots(spots: Spot[], noun: string, context: ToolContext, notes: string[] = []): ToolOutput {
  const { folder } = context;
  const open = spots.filter(({ real }) => folder.admits(real));
  const sources = new Map<string, Source>();
  const lines = open.map((spot) => {
    const source = sources.get(spot.real) ?? new Source(readWhole(folder.placeOf(spot.real)) ?? Buffer.alloc(0));
    sources.set(spot.real, source);
    return `${showSpot(spot, folder)}: ${oneLine(source.line(spot.position.line), 200)}`;
  });
  const hidden = spots.length - open.length;
  const closed = hidden > 0 ? [`[${hidden} in files that are denied or outside the working folder.]`] : [];
  const outcome = plural(spots.length, noun);
  return {
    text: [...within(spots.length > 0 ? lines : [`No ${noun}s.`], context.budget), ...closed, ...notes].join("\n"),
    outcome,
    details: { counts: { matches: spots.length } },
  };
}

export function within(lines: string[], budget: number): string[] {
  const kept = linesWithin(lines, budget);
  return kept.length < lines.length ? [...kept, `[${lines.length - kept.length} more lines do not fit.]`] : kept;
}
