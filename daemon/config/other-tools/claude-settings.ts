import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import type { Env } from "../../../protocol/environment.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { checkoutOf } from "../files/checkout.ts";
import { parseConfig } from "../files/config-file.ts";
import { projectFolders } from "../files/project.ts";
import type { Anchors } from "./claude-rules.ts";
import { type Reading, readOnce } from "./files.ts";
import { homesOf } from "./homes.ts";

const texts = z.array(z.string()).default([]);
const HookGroup = z.object({ matcher: z.string().optional(), hooks: z.array(JsonObject) });

/** Whatever could hold a restriction must be well formed. Other keys pass, to be named as unused. */
const ClaudeSettings = z.looseObject({
  permissions: z
    .looseObject({ allow: texts, ask: texts, deny: texts, defaultMode: z.string().optional() })
    .prefault({}),
  hooks: z.record(z.string(), z.array(HookGroup)).default({}),
  disableAllHooks: z.boolean().optional(),
  disabledMcpjsonServers: texts,
});
export type ClaudeSettings = z.infer<typeof ClaudeSettings>;

export type SettingsFile = Reading<ClaudeSettings> & {
  path: string;
  /** The folder that has its `.claude`. Absent for the user's own. */
  folder?: string;
  anchors: Anchors;
};

/**
 * The user's file first, and then those of the project, the nearest last. A worktree also has the main checkout's,
 * since the local one is in no commit and a branch must not lift a rule.
 */
export function claudeSettings(cwd: string, env: Env): SettingsFile[] {
  const { claude } = homesOf(env);
  const folders = projectFolders(cwd).toReversed();
  const [root = cwd] = folders;
  const here = relative(root, cwd);
  const read = (path: string, folder: string | undefined, settings: string): SettingsFile[] => {
    const reading = readOnce(path, (text) => {
      const parsed = ClaudeSettings.safeParse(parseConfig(path, text));
      if (!parsed.success) throw new Error(`${path} is wrong at ${explainIssues(parsed.error)}.`);
      return parsed.data;
    });
    const anchors = { settings, relative: [...new Set([folder ? settings : "", here])] };
    return reading ? [{ ...reading, path, folder, anchors }] : [];
  };
  const inCheckout = (top: string): SettingsFile[] =>
    folders.flatMap((each) => {
      const way = relative(root, each);
      return ["settings.json", "settings.local.json"]
        .map((name) => join(top, way, ".claude", name))
        .flatMap((path) => (path === users ? [] : read(path, dirname(dirname(path)), way)));
    });
  const users = claude && join(claude, "settings.json");
  const { project, claimed } = checkoutOf(cwd);
  return [
    ...(users && claude ? read(users, undefined, claude) : []),
    ...(project === root || project === claimed ? [] : inCheckout(project)),
    ...inCheckout(root),
  ];
}

/** The file that has sessions begin in plan mode, if one does. No other mode is tighter than Hearth's own. */
export function planningBy(cwd: string, env: Env): string | undefined {
  const last = claudeSettings(cwd, env).findLast(({ content }) => content?.permissions.defaultMode);
  return last?.content?.permissions.defaultMode === "plan" ? last.path : undefined;
}
