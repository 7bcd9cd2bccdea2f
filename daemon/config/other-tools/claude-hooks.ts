import * as z from "zod";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { oneLine, singleQuoted } from "../../../protocol/text.ts";
import type { Configured } from "../../../tools/project.ts";
import { translateRule } from "./claude-rules.ts";
import type { ClaudeSettings, SettingsFile } from "./claude-settings.ts";

type Hook = Configured<"hooks">;

const EVENTS: Record<string, Hook["on"]> = {
  PreToolUse: "beforeTool",
  PostToolUse: "afterTool",
  PostToolUseFailure: "afterTool",
  SessionStart: "sessionStart",
  UserPromptSubmit: "prompt",
  Stop: "stop",
  SubagentStart: "agentStart",
  SubagentStop: "agentStop",
  PreCompact: "beforeCompact",
  Notification: "inputNeeded",
};
/** Hearth's own hook for Claude Code, which would only steer Hearth to itself. */
export const GUARD_COMMAND = /\bhearth\S* +guard\b/;

const CommandHook = z.object({
  command: z.string().min(1).max(20_000),
  args: z.array(z.string()).optional(),
  timeout: z.number().positive().max(86_400).default(600),
  async: z.boolean().optional(),
  if: z.string().optional(),
});

/** Each hook of a file, or else a sentence that says why it is not used. */
export function hooksIn({ path, folder, anchors }: SettingsFile, { hooks }: ClaudeSettings): (Hook | string)[] {
  return Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher = "", hooks: handlers }) =>
      handlers.flatMap((handler): (Hook | string)[] => {
        const unused = (why: string): string[] => [`a ${oneLine(event, 40)} hook, since ${why}`];
        const on = Object.hasOwn(EVENTS, event) ? EVENTS[event] : undefined;
        if (!on) return unused("Hearth has no such event");
        const { type = "command" } = handler;
        if (type !== "command")
          return unused(`its type is ${oneLine(String(type), 20)}, and Hearth runs only commands`);
        const parsed = CommandHook.safeParse(handler);
        if (!parsed.success) return unused(`it is wrong at ${explainIssues(parsed.error)}`);
        const { args, timeout: timeoutSeconds, async: isAsync, if: condition } = parsed.data;
        const command = args ? [parsed.data.command, ...args].map(asWord).join(" ") : parsed.data.command;
        if (GUARD_COMMAND.test(command)) return [];
        if (!matcherOf(matcher)) return unused(`its matcher ${oneLine(matcher, 60)} is no regular expression`);
        const only = condition === undefined ? undefined : translateRule(condition, "ask", anchors);
        if (typeof only === "string") return unused(`of its condition: ${only}`);
        const name = `${event}${matcher && ` ${oneLine(matcher, 40)}`}`;
        const claude = { event, matcher, only: only?.rules, isAsync, projectFolder: folder };
        return [{ name, source: path, on, command, timeoutSeconds, claude }];
      }),
    ),
  );
}

/** With `args` no shell reads the words, and Claude Code fills in the project's folder itself. */
function asWord(word: string): string {
  return word
    .split(/\$\{CLAUDE_PROJECT_DIR\}/)
    .map(singleQuoted)
    .join('"$CLAUDE_PROJECT_DIR"');
}

/** Plain names, alone or in a list, match exactly. Anything else is a regular expression. Nothing if it is invalid. */
export function matcherOf(matcher: string): ((name: string) => boolean) | undefined {
  if (matcher === "" || matcher === "*") return () => true;
  if (/^[\w|, -]+$/.test(matcher)) return (name) => matcher.split(/[|,]/).some((each) => each.trim() === name);
  try {
    const pattern = new RegExp(matcher);
    return (name) => pattern.test(name);
  } catch {
    return undefined;
  }
}
