import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { projectFolders } from "../files/project.ts";
import { homesOf } from "./homes.ts";

const MANAGED: Record<string, string> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

/** A sentence for each part of Claude Code's set-up that is there, and that Hearth does not read at all. */
export function unreadSetUp(cwd: string, env: Env): string[] {
  const managed = join(MANAGED[process.platform] ?? "/etc/claude-code", "managed-settings.json");
  const folders = [homesOf(env).claude ?? [], projectFolders(cwd).map((folder) => join(folder, ".claude"))].flat();
  const reasons = new Map([
    [managed, "Hearth reads no managed settings. Add their restrictions with `hearth permissions deny --user`"],
    ...folders.map((folder): [string, string] => [
      join(folder, "output-styles"),
      "Hearth has no output styles. Put the style in your instructions",
    ]),
  ]);
  return [...reasons].filter(([path]) => existsSync(path)).map(([path, why]) => `Not used: ${path}, since ${why}.`);
}
