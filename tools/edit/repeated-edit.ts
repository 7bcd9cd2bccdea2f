import { countLines } from "../text/lines.ts";
import { nearestText } from "../text/nearest-text.ts";
import { foldLineEnds, type SourceText, type Span } from "../text/spans.ts";
import { ToolError } from "../tool.ts";

/** A failure, so that a caller who meant something else cannot take it for its own success. */
export function repeatedEdit(evidence: string): ToolError {
  return new ToolError(
    `Already applied: ${evidence}, so nothing was changed. ` +
      "To make the change once more, or elsewhere, put the present text in old_string, with the lines around it.",
  );
}

/** For an edit that adds words to its old text: whether each match already lies inside the new text. */
export function isInsideResult(source: SourceText, spans: Span[], oldText: string, newText: string): boolean {
  const [old, fresh] = [foldLineEnds(oldText), foldLineEnds(newText)];
  if (!fresh.includes(old) || !/[\p{L}\p{N}]/u.test(fresh.replace(old, ""))) return false;
  const results = source.find(fresh).spans;
  let next = 0;
  return spans.every(({ start, end }) => {
    while ((results[next]?.end ?? end) < end) next++;
    return (results[next]?.start ?? end) <= start;
  });
}

/** For an old text that is missing: the line of the new text, if that occurs once, and where the old fits best. */
export function lineOfResult(source: SourceText, oldText: string, newText: string): number | undefined {
  const [line, another] = source.linesOf(source.find(newText, 2).spans);
  if (line === undefined || another !== undefined) return undefined;
  const nearest = nearestText(source.text, oldText)?.line;
  return nearest !== undefined && nearest >= line && nearest < line + countLines(newText) ? line : undefined;
}
