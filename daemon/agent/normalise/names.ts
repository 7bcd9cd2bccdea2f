import type { JsonObject } from "../../../protocol/content/content.ts";

/** What models that were trained in other harnesses call each tool, folded by `fold`. */
const OTHER_NAMES: Record<string, string[]> = {
  read_file: ["read", "viewfile", "viewimage"],
  write_file: ["write", "createfile", "writetofile"],
  edit_file: ["edit", "multiedit", "strreplace"],
  apply_patch: ["patch"],
  bash: ["execcommand", "shellcommand", "runshellcommand", "runterminalcmd", "executecommand", "executebash"],
  grep: ["searchfilecontent", "grepsearch"],
  list_dir: ["ls", "list", "listdirectory"],
  update_plan: ["todowrite"],
  spawn_agents: ["task", "agent"],
  read_docs: ["webfetch"],
};

/** Other names for a field, folded. They count only where the tool has that field and lacks the name itself. */
const OTHER_FIELDS: Record<string, string[]> = {
  path: ["filepath", "absolutepath", "dirpath", "directory", "targetfile", "file", "filename"],
  content: ["filetext", "contents", "text"],
  old_string: ["oldstr", "oldtext"],
  new_string: ["newstr", "newtext"],
  replace_all: ["allowmultiple"],
  command: ["cmd"],
  background: ["runinbackground", "isbackground"],
  patch: ["input", "patchtext", "diff"],
  pattern: ["query", "regex"],
  glob: ["include", "includepattern"],
  ignore_case: ["i", "caseinsensitive"],
  literal: ["fixedstrings"],
  context: ["c"],
  limit: ["headlimit", "maxresults"],
  offset: ["startline"],
  source: ["url"],
  plan: ["todos"],
  step: ["content", "description"],
  agent: ["subagenttype", "agenttype"],
  prompt: ["message"],
  tool: ["name"],
  input: ["arguments", "args", "parameters"],
};

/** Extras that only label a call, or tune how another harness waits for it and shows it. */
const REMARKS = ["description", "explanation", "justification", "yieldtimems", "maxoutputtokens", "prefixrule"];
const REMARKS_OF: Record<string, string[]> = {
  edit_file: ["instruction"],
  update_plan: ["activeform", "id", "priority"],
  spawn_agents: ["taskname"],
  // The whole page comes back, so the model answers its own question.
  read_docs: ["prompt"],
  grep: ["n"],
};

/** Extras with the values at which they ask for what Hearth does anyway. */
const NEUTRAL = new Map<string, unknown[]>([
  ["runinbackground", [false]],
  ["isbackground", [false]],
  ["tty", [false]],
  ["login", [false]],
  ["multiline", [false]],
  ["dangerouslydisablesandbox", [false]],
  ["withescalatedpermissions", [false]],
  ["sandboxpermissions", ["use_default"]],
  ["shell", ["bash", "/bin/bash"]],
  ["expectedreplacements", [1]],
  ["outputmode", ["content", "files_with_matches"]],
  ["format", ["markdown", "text"]],
]);

/** A name without its case and punctuation, so that `filePath` and `file_path` are one. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}

export function toolMeantBy(name: string, tools: string[]): string | undefined {
  return meantBy(name.replace(/^functions[._]/, ""), tools, OTHER_NAMES);
}

export function fieldMeantBy(name: string, fields: string[]): string | undefined {
  return meantBy(name, fields, OTHER_FIELDS);
}

function meantBy(name: string, known: string[], others: Record<string, string[]>): string | undefined {
  const folded = fold(name);
  return (
    known.find((each) => fold(each) === folded) ??
    known.find((each) => Object.hasOwn(others, each) && others[each]?.includes(folded))
  );
}

/** Whether a field that the tool lacks can be left out with no change to what the call does. */
export function isHarmless(tool: string, field: string, value: JsonObject[string]): boolean {
  const folded = fold(field);
  const remarks = Object.hasOwn(REMARKS_OF, tool) ? REMARKS_OF[tool] : [];
  return value === null || [REMARKS, remarks].flat().includes(folded) || Boolean(NEUTRAL.get(folded)?.includes(value));
}
