import { fuzzyFilter, Input, matchesKey, type SelectItem, SelectList } from "@earendil-works/pi-tui";
import { listTheme, style } from "../text/theme.ts";

const SHOWN_ITEMS = 8;
const DOWN = "\x1b[B";
const LIST_KEYS = ["up", "down", "enter", "escape", "ctrl+c"] as const;

/** A list that narrows, fuzzily, as the user types. */
export class Picker {
  private readonly query = new Input();
  private list: SelectList;

  constructor(
    private readonly title: string,
    private readonly items: SelectItem[],
    private readonly done: (value: string | undefined) => void,
  ) {
    this.query.focused = true;
    this.list = this.filtered();
  }

  render(width: number): string[] {
    const rows = [...this.query.render(width), ...this.list.render(width)].map((row) => row.trimEnd());
    return [`${style.bold(this.title)} ${style.dim("· type to narrow · enter to choose · esc to go back")}`, ...rows];
  }

  handleInput(key: string): void {
    // As in a shell, Ctrl-R again goes on to the next match.
    if (matchesKey(key, "ctrl+r")) return this.list.handleInput(DOWN);
    if (LIST_KEYS.some((name) => matchesKey(key, name))) return this.list.handleInput(key);
    const before = this.query.getValue();
    this.query.handleInput(key);
    if (this.query.getValue() !== before) this.list = this.filtered();
  }

  private filtered(): SelectList {
    const items = fuzzyFilter(
      this.items,
      this.query.getValue(),
      ({ label, description = "" }) => `${label} ${description}`,
    );
    const list = new SelectList(items, SHOWN_ITEMS, listTheme, {
      minPrimaryColumnWidth: 12,
      maxPrimaryColumnWidth: 52,
    });
    list.onSelect = ({ value }) => this.done(value);
    list.onCancel = () => this.done(undefined);
    return list;
  }
}
