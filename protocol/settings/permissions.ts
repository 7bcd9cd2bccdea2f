import * as z from "zod";
import type { Rule } from "../content/event-parts.ts";
import { oneLine } from "../text.ts";
import { MODES } from "./choices.ts";

export const Mode = z.enum(MODES);
export type Mode = z.infer<typeof Mode>;

export function tighter(left: Mode, right: Mode): Mode {
  return MODES.indexOf(left) < MODES.indexOf(right) ? left : right;
}

/** The mode once a stronger source of settings has had its say. `autoApprove` is yolo, but does not end planning. */
export function modeAfter(before: Mode, { mode, autoApprove }: { mode?: Mode; autoApprove?: boolean }): Mode {
  if (autoApprove) return (mode ?? before) === "plan" ? "plan" : "yolo";
  return mode ?? (autoApprove === false && before === "yolo" ? "ask" : before);
}

/** In the order in which they are applied. */
export const EFFECTS = ["deny", "ask", "allow"] as const;
export const Effect = z.enum(EFFECTS);
export type Effect = z.infer<typeof Effect>;

/** What a rule is about: all that "always" can allow, and what only a written rule can name. */
export type Subject =
  Rule | { kind: "read" | "edit"; glob: string } | { kind: "mcp"; name: string } | { kind: "like"; pattern: string };

const FORM = /^(\w+)(?:\((.*\S.*)\))?$/s;
const LONGEST_RULE = 20_000;
const WORD = /"(?:[^"\\\p{Cc}]|\\["\\bfnrt]|\\u[\da-f]{4})*"|'[^']*'|[^\s"'\\*;&|<>$`()]+/gu;
const EXAMPLES = "bash(npm test), edit(src/**), read(.env), docs(example.com), mcp(github) or tool(web_search)";

/** `undefined` if the text is no rule. */
export function subjectOf(text: string): Subject | undefined {
  const [, kind, inner] = (text.length <= LONGEST_RULE && FORM.exec(text.trim())) || [];
  const argument = inner?.trim();
  switch (kind) {
    case "bash":
    case "exactly": {
      const words = wordsOf(argument ?? "");
      return words && (kind === "bash" || argument) ? { kind: "command", words, exact: kind !== "bash" } : undefined;
    }
    case "script":
      return inner === undefined ? undefined : { kind, text: inner };
    case "like":
      return argument ? { kind, pattern: argument } : undefined;
    case "edit":
    case "read":
      if (argument === undefined) return kind === "edit" ? { kind: "writes" } : { kind, glob: "**" };
      return /^!|\p{Cc}/u.test(argument) ? undefined : { kind, glob: argument };
    case "docs": {
      const host = argument?.toLowerCase() ?? "*";
      return /^(\*|((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?)$/.test(host) ? { kind: "host", host } : undefined;
    }
    case "mcp":
      return /^[\w./-]*$/.test(argument ?? "") ? { kind, name: argument ?? "" } : undefined;
    case "tool":
      return argument ? { kind, name: argument } : undefined;
    default:
      return undefined;
  }
}

export function textOf(subject: Subject): string {
  const form = (kind: string, argument: string): string => (argument ? `${kind}(${argument})` : kind);
  switch (subject.kind) {
    case "command":
      return form(subject.exact ? "exactly" : "bash", quoteWords(subject.words));
    case "script":
      return form("script", subject.text);
    case "like":
      return form("like", subject.pattern);
    case "writes":
      return "edit";
    case "edit":
    case "read":
      return form(subject.kind, subject.glob);
    case "host":
      return form("docs", subject.host);
    case "mcp":
    case "tool":
      return form(subject.kind, subject.name);
  }
}

export function quoteWords(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ");
}

function wordsOf(text: string): string[] | undefined {
  if (/[^ ]/.test(text.replace(WORD, "x").replace(/(?<!x)x(?!x)/g, ""))) return undefined;
  return (text.match(WORD) ?? []).map((word) => (word[0] === '"' ? JSON.parse(word) : word.replace(/^'|'$/g, "")));
}

export const RuleText = z.string().refine((text) => subjectOf(text) !== undefined, {
  error: ({ input }) =>
    `${oneLine(String(input), 80)} is no rule. Write one like ${EXAMPLES}. ` +
    "A bash rule is the first words of one command, with no wildcard",
});

const rules = z.array(RuleText).optional();
export const LIKE_ONLY_RESTRICTS =
  "a like rule can only ask or deny. Allow a command by its first words, as in bash(npm test)";
const allowRules = z.array(RuleText.refine((text) => subjectOf(text)?.kind !== "like", LIKE_ONLY_RESTRICTS)).optional();
export const RuleLists = z.strictObject({ allow: allowRules, ask: rules, deny: rules }).meta({ id: "RuleLists" });
export type RuleLists = z.infer<typeof RuleLists>;

export const RuleScope = z.enum(["session", "project", "user"]);
export type RuleScope = z.infer<typeof RuleScope>;

export const Permission = z
  .object({
    effect: Effect,
    rule: z.string(),
    scope: z.enum([...RuleScope.options, "always"]),
    source: z.string().optional().describe("The file of another tool's that it comes from."),
  })
  .describe("The scope `always` marks a rule of the session that came from an answer.")
  .meta({ id: "Permission" });
export type Permission = z.infer<typeof Permission>;
