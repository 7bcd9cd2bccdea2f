import type { OutlineStore } from "../syntax/outline.ts";
import type { ToolHost } from "../tool.ts";
export interface SymbolHost extends ToolHost {
  /** The symbol index, for `outlineOfFile`. */
  symbols: OutlineStore;
}
