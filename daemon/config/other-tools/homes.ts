import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";

/** Where other tools keep the user's own files. Each is absent for a caller that has no home folder. */
export function homesOf(env: Env): { claude?: string; claudeState?: string; codex?: string } {
  const home = env.HOME ?? env.USERPROFILE;
  const within = (folder: string | undefined, name: string): string | undefined => folder && join(folder, name);
  const homes = {
    claude: env.CLAUDE_CONFIG_DIR || within(home, ".claude"),
    claudeState: within(env.CLAUDE_CONFIG_DIR || home, ".claude.json"),
    codex: env.CODEX_HOME || within(home, ".codex"),
  };
  return Object.fromEntries(Object.entries(homes).filter(([, path]) => path));
}
