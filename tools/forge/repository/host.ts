import type { Settings } from "../../../protocol/settings/settings.ts";
import type { GitHost } from "../../git/repository/access.ts";
import type { Connection } from "../api/forge.ts";

/** The user's own. No project and no session can set these. */
export type ForgeSettings = Pick<Settings, "forges" | "forgeTokens">;

/** What the forge ops need that only the daemon knows. A `place` is a repository's name, `#` and a number. */
export interface ForgeAccess {
  settings: ForgeSettings;
  /** Called before a remark is sent and again with its id, so that the watcher never takes it for somebody else's. */
  posting(place: string, body: string, id?: string): Promise<void>;
  merging(place: string): Promise<void>;
  /** Whether the user has let this session merge that pull request. */
  mayMerge(repository: string, pull: { number: number }): boolean;
}

export interface ForgeHost extends GitHost {
  fetch: Connection["fetch"];
  forges: ForgeAccess;
}
