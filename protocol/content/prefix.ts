import type { JsonObject } from "./content.ts";

export interface ToolSpec {
  name: string;
  description: string;
  inputSchema: JsonObject;
}

/** What every request of a session starts with. */
export interface Prefix {
  system: string;
  tools: ToolSpec[];
  /** The provider's own web search is offered too. */
  serverSearch: boolean;
}
