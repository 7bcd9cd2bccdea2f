import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import { tail } from "../../../protocol/text.ts";
import { printableLine } from "../../display/printable.ts";

const LONGEST_LABEL = 30;

export interface Completable {
  commands(): { name: string; about: string }[];
  findFiles(query: string): Promise<string[]>;
  /** MCP servers, their prompts and their resources. */
  findOnServers(typed: string): Promise<{ value: string; about: string }[]>;
}

/** The `/command` or `@path` that ends at the cursor. */
export function tokenAt(lines: string[], row: number, column: number): string | undefined {
  const before = lines[row]?.slice(0, column) ?? "";
  return (row === 0 && /^\/[\w:-]*$/.exec(before)?.[0]) || /(?<=^|\s)@\S*$/.exec(before)?.[0];
}

export function completion(source: Completable): AutocompleteProvider {
  const commands = (token: string): AutocompleteItem[] =>
    source
      .commands()
      .map(({ name, about }) => ({ value: `/${name}`, label: `/${name}`, description: printableLine(about) }))
      .filter(({ value }) => value.startsWith(token));
  const files = async (token: string): Promise<AutocompleteItem[]> =>
    (await source.findFiles(token.slice(1)).catch(() => []))
      .filter((path) => printableLine(path) === path)
      .map((path) => ({ value: /\s/.test(path) ? `@"${path}"` : `@${path}`, label: path }));
  const onServers = async (token: string): Promise<AutocompleteItem[]> =>
    (await source.findOnServers(token).catch(() => []))
      .filter(({ value }) => printableLine(value) === value)
      .map(({ value, about }) => ({ value, label: byItsEnd(value), description: printableLine(about) }));

  return {
    async getSuggestions(lines, row, column) {
      const prefix = tokenAt(lines, row, column);
      if (!prefix) return null;
      const items = (
        await Promise.all([prefix.startsWith("/") ? commands(prefix) : files(prefix), onServers(prefix)])
      ).flat();
      return items.length > 0 ? { prefix, items } : null;
    },

    // The list may lag behind the typing, so the token is found afresh, and an item that no longer fits is not applied.
    applyCompletion(lines, row, column, { value }) {
      const token = tokenAt(lines, row, column);
      const fits = token && (token.startsWith("/") ? value.startsWith(token) : value.startsWith("@"));
      if (!fits) return { lines, cursorLine: row, cursorCol: column };
      const line = lines[row] ?? "";
      const completed = `${line.slice(0, column - token.length)}${value}${value.endsWith(":") ? "" : " "}`;
      return { lines: lines.with(row, completed + line.slice(column)), cursorLine: row, cursorCol: completed.length };
    },
  };
}

/** The list cuts a long label at its end, which is where one URI differs from the next. */
function byItsEnd(value: string): string {
  return value.length > LONGEST_LABEL ? `…${tail(value, LONGEST_LABEL - 1)}` : value;
}
