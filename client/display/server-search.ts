import { plural } from "../../protocol/text.ts";
import type { Reply } from "../core/view/view.ts";
import { toolLine } from "./format.ts";
import { printableLine } from "./printable.ts";
import type { Style } from "./style.ts";

/** Shows the searches that the provider ran like any other call, and then each page that the reply cites. */
export function searchLines({ searches, sources }: Reply, style: Style): string[] {
  const lines = searches.map(({ query = "the web", results, error }) => {
    const outcome = results === undefined ? `failed: ${error}` : plural(results, "result");
    return toolLine({ ok: results !== undefined, summary: `search ${query}`, outcome, ms: 0 }, style);
  });
  return [...lines, ...sources.map((url) => style.dim(`Source: ${printableLine(url)}`))];
}
