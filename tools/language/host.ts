import type { SymbolHost } from "../code/host.ts";
import type { CommandHost } from "../programs/host.ts";
import type { WarmPrograms } from "../programs/warm.ts";
import type { ProjectHost, ReadHost } from "../tool.ts";
import type { LanguageServer } from "./language-server.ts";
export interface LanguageHost extends ReadHost, ProjectHost, SymbolHost, Pick<CommandHost, "sandbox"> {
  languageServers: WarmPrograms<LanguageServer>;
}
