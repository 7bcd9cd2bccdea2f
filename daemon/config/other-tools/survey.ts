// All that other tools' settings ask for, sorted by what it takes: a restriction holds at once, and whatever loosens or
// runs waits until the user has confirmed that very entry.

import { hash } from "node:crypto";
import { basename } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { EFFECTS, type Permission, subjectOf } from "../../../protocol/settings/permissions.ts";
import { oneLine, plural } from "../../../protocol/text.ts";
import type { Configured } from "../../../tools/project.ts";
import type { TrustReader } from "../../store/rights/trust.ts";
import { checkoutOf } from "../files/checkout.ts";
import { hooksIn } from "./claude-hooks.ts";
import { translateRule } from "./claude-rules.ts";
import { type ClaudeSettings, claudeSettings, type SettingsFile } from "./claude-settings.ts";
import { serverFiles } from "./servers.ts";

/** The scope of what stands in the user's own files. Any other is a project. */
export const USER_SCOPE = "";
/** These ask for nothing that Hearth does not do. */
const HEEDED = ["skillOverrides", "$schema", "permissions", "hooks", "disableAllHooks", "disabledMcpjsonServers"];
const NEVER = ["env", "apiKeyHelper", "enableAllProjectMcpServers", "enabledMcpjsonServers"];
const MOST_NAMED = 40;

/** Something that loosens or runs. */
export interface Entry {
  scope: string;
  source: string;
  digest: string;
  /** For the user to judge. It holds no value of a variable or a header. */
  description: string;
  isConfirmed: boolean;
  rules?: Permission[];
  hook?: Configured<"hooks">;
  server?: Configured<"mcpServers">;
}

export interface Survey {
  restrictions: Permission[];
  entries: Entry[];
  /** The servers that the user has switched off. */
  disabled: string[];
  /** A sentence for each thing that was found and is not used. */
  unused: string[];
  /** A sentence for each file whose restrictions cannot be read. */
  broken: string[];
  /** A sentence if a confirmed hook that could block a call has changed. */
  lostGuards: string[];
}

export function surveyOtherTools(cwd: string, env: Env, trust: TrustReader): Survey {
  const checkout = checkoutOf(cwd);
  const survey: Survey = { restrictions: [], entries: [], disabled: [], unused: [], broken: [], lostGuards: [] };
  const entries = new Map<string, Omit<Entry, "isConfirmed">>();
  const add: Add = (isUsers, source, identity, entry) => {
    const digest = hash("sha256", JSON.stringify([isUsers, identity]));
    entries.set(digest, { ...entry, digest, source, scope: isUsers ? USER_SCOPE : checkout.project });
  };

  const files = claudeSettings(cwd, env);
  // A repository can switch off its own hooks, and never the user's.
  const turnsHooksOff = (among: SettingsFile[]) =>
    among.findLast(({ content }) => content?.disableAllHooks !== undefined)?.content?.disableAllHooks;
  // A worktree's files mostly repeat the main checkout's, so a thing is named for the first file that has it.
  const named = new Set<string>();
  for (const file of files) {
    if (!file.content) {
      survey.broken.push(`${file.problem} To do without such files: hearth config set otherTools false`);
      continue;
    }
    const unused = takeSettings(file, file.content, !turnsHooksOff(file.folder ? files : [file]), survey, add);
    const keyOf = (thing: string): string => JSON.stringify([file.anchors.settings, basename(file.path), thing]);
    survey.unused.push(
      ...notUsed(
        file.path,
        unused.filter((thing) => !named.has(keyOf(thing))),
      ),
    );
    for (const thing of unused) named.add(keyOf(thing));
  }
  for (const { path, isUsers, servers, denied, disabled } of serverFiles(checkout, env)) {
    const scope = isUsers ? "user" : "project";
    survey.disabled.push(...disabled);
    survey.restrictions.push(
      ...denied.filter(subjectOf).map((rule): Permission => ({ effect: "deny", rule, scope, source: path })),
    );
    survey.unused.push(
      ...notUsed(
        path,
        servers.filter((each) => typeof each === "string"),
      ),
    );
    for (const server of servers.filter((each) => typeof each !== "string")) {
      const { source: _source, ...identity } = server;
      add(isUsers, path, identity, { server, description: describeServer(server) });
    }
  }

  const wanted = [...entries.values()].filter(({ server }) => !server || !survey.disabled.includes(server.name));
  for (const scope of new Set(wanted.map((entry) => entry.scope))) {
    const confirmed = trust.confirmed(scope);
    const digests = new Set(confirmed.map(({ digest }) => digest));
    const own = wanted
      .filter((entry) => entry.scope === scope)
      .map((entry) => ({ ...entry, isConfirmed: digests.has(entry.digest) }));
    survey.entries.push(...own);
    const successor = own.find((entry) => isGuard(entry) && !entry.isConfirmed);
    if (successor && confirmed.some((each) => each.isGuard && !entries.has(each.digest)))
      survey.lostGuards.push(
        `A PreToolUse hook that you trusted has changed in ${successor.source}. Review it with \`hearth trust\`.`,
      );
  }
  survey.unused = [...new Set([...survey.unused, ...heldBack(survey.entries)])];
  return survey;
}

export function isGuard({ hook }: Pick<Entry, "hook">): boolean {
  return hook?.on === "beforeTool" && !hook.claude?.isAsync;
}

/** `identity` is what a confirmation is bound to. It holds no path of a checkout, so that it follows into worktrees. */
type Add = (
  isUsers: boolean,
  source: string,
  identity: unknown,
  entry: Pick<Entry, "description" | "rules" | "hook" | "server">,
) => void;

/** Returns what is not used. */
function takeSettings(
  file: SettingsFile,
  content: ClaudeSettings,
  hasHooks: boolean,
  survey: Survey,
  add: Add,
): string[] {
  const { path: source, folder, anchors } = file;
  const isUsers = folder === undefined;
  const scope = isUsers ? "user" : "project";
  const unused: string[] = [];
  for (const effect of EFFECTS) {
    for (const text of content.permissions[effect]) {
      const translation = translateRule(text, effect, anchors);
      const named = `the ${effect} rule ${oneLine(text, 80)}`;
      if (typeof translation === "string") unused.push(`${named}, since ${translation}`);
      else if (effect === "allow" && translation.isBlanket && !isUsers)
        unused.push(`${named}, since a repository may allow only single things`);
      else {
        const rules = translation.rules.map((rule): Permission => ({ effect, rule, scope, source }));
        if (effect !== "allow") survey.restrictions.push(...rules);
        else if (rules.length > 0)
          add(isUsers, source, [anchors.settings, text], { rules, description: `allow ${shown(text)}` });
      }
    }
  }
  for (const hook of hasHooks ? hooksIn(file, content) : []) {
    if (typeof hook === "string") unused.push(hook);
    else {
      const identity = [anchors.settings, hook.command, { ...hook.claude, projectFolder: undefined }];
      add(isUsers, source, identity, { hook, description: `hook ${hook.name}: ${shown(hook.command)}` });
    }
  }
  survey.disabled.push(...content.disabledMcpjsonServers);
  return [...otherKeys(content), ...unused];
}

function otherKeys({ permissions, ...content }: ClaudeSettings): string[] {
  const { allow: _allow, ask: _ask, deny: _deny, defaultMode = "default", ...others } = permissions;
  const keys = [
    ...Object.keys(content).filter((key) => !HEEDED.includes(key)),
    ...Object.keys(others).map((key) => `permissions.${key}`),
  ];
  const group = (names: string[], why: string): string[] =>
    names.length > 0 ? [`${oneLine(names.join(", "), 300)}, since ${why}`] : [];
  return [
    ...group(
      ["default", "plan"].includes(defaultMode) ? [] : [`defaultMode ${defaultMode}`],
      "only you loosen Hearth's mode, with --mode",
    ),
    ...group(
      keys.filter((key) => NEVER.includes(key)),
      "Hearth takes no variable, key or approval from such a file",
    ),
    ...group(
      keys.filter((key) => !NEVER.includes(key)),
      "Hearth has its own settings (hearth config)",
    ),
  ];
}

function notUsed(path: string, things: string[]): string[] {
  const more = things.length > MOST_NAMED ? [`${things.length - MOST_NAMED} more entries`] : [];
  return [...things.slice(0, MOST_NAMED), ...more].map(
    (thing) => `Not used from ${path}: ${thing.replace(/\.?$/, ".")}`,
  );
}

function heldBack(entries: Entry[]): string[] {
  const waiting = entries.filter(({ isConfirmed }) => !isConfirmed);
  return [...new Set(waiting.map(({ source }) => source))].map((source) => {
    const own = waiting.filter((entry) => entry.source === source);
    const count = (kind: "rules" | "hook", noun: string): string[] => {
      const { length } = own.filter((entry) => entry[kind]);
      return length > 0 ? [plural(length, noun)] : [];
    };
    const servers = own.flatMap(({ server }) => (server ? `the server ${server.name}` : [])).slice(0, MOST_NAMED);
    return `Not used from ${source} until you run \`hearth trust\`: ${[...count("rules", "allow rule"), ...count("hook", "hook"), ...servers].join(", ")}.`;
  });
}

function describeServer({ name, command, args, url, env, headers }: Configured<"mcpServers">): string {
  const given = Object.entries({ ...env, ...headers }).map(([key, value]) =>
    [key, ...(value.match(/\$\{\w+/g) ?? []).map((each) => `${each}}`)].join(" from "),
  );
  const target = command ? [command, ...args].join(" ") : (url ?? "").replace(/\?.*/, "?…");
  return `server ${name}: ${shown(target)}${given.length > 0 ? `, with ${shown(given.join(", "))}` : ""}`;
}

/** A text that could pass for further lines is shown as JSON. */
function shown(text: string): string {
  return /\p{Cc}|\s{8}/u.test(text) ? JSON.stringify(text) : text;
}
