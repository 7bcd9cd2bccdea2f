// Claude Code's permission rules as Hearth's. Where the two cannot say the same, a restriction is read widely and an
// allow rule narrowly.
import { type Effect, subjectOf } from "../../../protocol/settings/permissions.ts";
import { literalGlob } from "../../../tools/folder.ts";
import { runsItsArguments } from "../../../tools/shell/programs.ts";

/**
 * Where a rule's paths start: `/path` at `settings`, and any other at each of `relative`. Each is absolute, or else
 * relative to the top of the checkout, which lets the rule follow into worktrees.
 */
export interface Anchors {
  settings: string;
  relative: string[];
}

/** A text says why there is no rule. `isBlanket`: it allows a whole kind of act. */
export type Translation = { rules: string[]; isBlanket?: boolean } | string;

const WRITERS = ["Edit", "Write", "MultiEdit", "NotebookEdit"];
const READERS: Record<string, string[]> = {
  Read: ["read"],
  NotebookRead: [],
  Grep: ["tool(grep)"],
  Glob: ["tool(glob)"],
  LS: ["tool(list_dir)"],
};
const OTHERS: Record<string, string> = {
  WebSearch: "web_search",
  TodoWrite: "update_plan",
  AskUserQuestion: "ask_user",
};

export function translateRule(text: string, effect: Effect, anchors: Anchors): Translation {
  const [, tool, given] = /^([\w*.-]+)(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (!tool) return "it is not of the form Tool or Tool(specifier)";
  const inner =
    given
      ?.trim()
      .replace(/\\([()])/g, "$1")
      .replace(/^\*$/, "") || undefined;
  const translation = byTool(tool, inner, effect !== "allow", anchors);
  const isSound = typeof translation === "string" || translation.rules.every((rule) => subjectOf(rule));
  return isSound ? translation : "Hearth has no rule of that form";
}

function byTool(tool: string, inner: string | undefined, restricts: boolean, anchors: Anchors): Translation {
  if (tool === "*")
    return restricts ? { rules: ["bash", "edit", "read", "docs", "mcp"] } : "an allow rule must name its tool";
  if (tool === "Bash") return inner ? command(inner, restricts) : { rules: ["bash"], isBlanket: true };
  if (WRITERS.includes(tool))
    return inner ? paths("edit", inner, restricts, anchors) : { rules: ["edit"], isBlanket: true };
  if (Object.hasOwn(READERS, tool)) {
    // Reading needs no permission here.
    if (!restricts) return { rules: [] };
    return inner ? paths("read", inner, restricts, anchors) : { rules: READERS[tool] ?? [] };
  }
  if (tool === "WebFetch") {
    const host = inner ? /^domain:(.+)/.exec(inner)?.[1] : "*";
    return host
      ? { rules: [`docs(${host})`], isBlanket: host === "*" }
      : "it must be of the form WebFetch(domain:HOST)";
  }
  if (tool.startsWith("mcp__")) return mcp(tool, restricts);
  if (tool === "Task" || tool === "Agent")
    return { rules: restricts ? [`tool(spawn_agents${inner ? `:${inner}` : ""})`] : [] };
  return Object.hasOwn(OTHERS, tool) ? { rules: [`tool(${OTHERS[tool]})`] } : `Hearth has no tool ${tool}`;
}

function command(inner: string, restricts: boolean): Translation {
  const pattern = inner.replace(/:\*$/, " *");
  if (!pattern.includes("*"))
    return { rules: [subjectOf(`exactly(${pattern})`) ? `exactly(${pattern})` : `script(${pattern})`] };
  const start = pattern.replace(/ ?\*$/, "");
  const words = subjectOf(`bash(${start})`);
  if (words?.kind !== "command")
    return restricts ? { rules: [`like(${pattern})`] } : "Hearth allows a command only by its first words";
  const endsWord = pattern.endsWith(" *");
  const isBlanket =
    runsItsArguments([...words.words, "any"]) && words.words.slice(1).every((word) => word.startsWith("-"));
  return { rules: [`bash(${start})`, ...(restricts && !endsWord ? [`like(${pattern})`] : [])], isBlanket };
}

function paths(kind: "read" | "edit", pattern: string, restricts: boolean, anchors: Anchors): Translation {
  if (pattern.startsWith("!")) return "Hearth's rules have no exceptions";
  const rules = globsOf(pattern, restricts, anchors).map((glob) => `${kind}(${glob})`);
  return { rules, isBlanket: /^[*./~]*$/.test(pattern) };
}

function globsOf(pattern: string, restricts: boolean, { settings, relative }: Anchors): string[] {
  const below = (folder: string, rest: string): string => `${folder ? literalGlob(folder) : "."}/${rest}`;
  if (pattern.startsWith("//")) return [pattern.slice(1)];
  if (pattern.startsWith("~/")) return [pattern];
  if (pattern.startsWith("/")) return [below(settings, pattern.slice(1))];
  const name = pattern.replace(/^\.\//, "");
  // As in .gitignore, a bare name matches at any depth.
  const floats = !/\/./.test(name) || name.startsWith("**/");
  return floats && (restricts || name === pattern) ? [name] : relative.map((folder) => below(folder, name));
}

function mcp(name: string, restricts: boolean): Translation {
  const [, server = "", ...rest] = name.split("__");
  const tool = rest.join("__").replace(/^\*$/, "");
  if (server === "*") return { rules: ["mcp"], isBlanket: true };
  if (!tool.includes("*")) return { rules: [`mcp(${server}${tool && `/${tool}`})`] };
  return restricts ? { rules: [`mcp(${server})`] } : "Hearth allows one tool of a server, or all of them";
}
