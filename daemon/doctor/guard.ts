import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "../../protocol/environment.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { projectFolders } from "../config/files/project.ts";
import { GUARD_COMMAND } from "../config/other-tools/claude-hooks.ts";

const Hook = z.object({ command: z.string().default("") });
const ClaudeSettings = z.object({
  disableAllHooks: z.boolean().optional(),
  enabledPlugins: z.record(z.string(), z.unknown()).default({}),
  hooks: z.object({ PreToolUse: z.array(z.object({ hooks: z.array(Hook) })).optional() }).optional(),
});

/** Whether Claude Code's settings for this folder have it run `hearth guard`. */
export function surveyGuard(reach: Settings["guard"], cwd: string, env: Env): string | { warning: string } {
  let plugin: string | undefined;
  let hook: string | undefined;
  let disabledBy: string | undefined;
  for (const file of settingsFiles(cwd, env)) {
    const settings = read(file);
    if (!settings) return { warning: `unknown, since ${file} cannot be read as Claude Code's settings` };
    const { disableAllHooks, enabledPlugins, hooks } = settings;
    if (disableAllHooks !== undefined) disabledBy = disableAllHooks ? file : undefined;
    if ("hearth@hearth" in enabledPlugins) plugin = enabledPlugins["hearth@hearth"] ? file : undefined;
    const commands = hooks?.PreToolUse?.flatMap((group) => group.hooks) ?? [];
    if (commands.some(({ command }) => GUARD_COMMAND.test(command))) hook = file;
  }
  const source = hook ?? plugin;
  if (!source) return "not set up in Claude Code";
  if (disabledBy) return `not active: ${disabledBy} has disableAllHooks`;
  if (reach === "off") return "not active: the setting guard is off";
  return `active for shell commands${reach === "all" ? " and file tools" : ""}, by ${source}`;
}

/** The weakest first. */
function settingsFiles(cwd: string, env: Env): string[] {
  const user = env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? env.USERPROFILE ?? cwd, ".claude");
  const project = projectFolders(cwd)
    .toReversed()
    .flatMap((folder) => ["settings.json", "settings.local.json"].map((name) => join(folder, ".claude", name)));
  return [join(user, "settings.json"), ...project].filter((file) => existsSync(file));
}

function read(file: string): z.infer<typeof ClaudeSettings> | undefined {
  try {
    return ClaudeSettings.parse(JSON.parse(new TextDecoder().decode(readFileSync(file))));
  } catch {
    return undefined;
  }
}
