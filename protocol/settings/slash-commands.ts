/** The terminal's own commands. No markdown command may take one of these names, in any client. */
export const BUILT_IN_COMMANDS = [
  "help",
  "model",
  "effort",
  "thinking",
  "verbose",
  "web",
  "mode",
  "yolo",
  "permissions",
  "cwd",
  "config",
  "tools",
  "cost",
  "context",
  "compact",
  "clear",
  "save",
  "copy",
  "sessions",
  "resume",
  "rename",
  "fork",
  "diff",
  "undo",
  "rewind",
  "exit",
] as const;

/** Also the terminal's own, but a markdown command of the same name comes first, since it may be the older one. */
export const YIELDING_COMMANDS = [
  "status",
  "jobs",
  "login",
  "add-dir",
  "until",
  "watch",
  "pr",
  "pause",
  "unpause",
  "review",
  "land",
  "init",
  "memory",
  "agents",
  "mcp",
] as const;

export function isYielding(name: string): boolean {
  return YIELDING_COMMANDS.some((yielding) => yielding === name);
}

/** Nothing for a prompt, which may start with a path: /etc/hosts, or /api with Chinese right after it. */
export function splitSlashCommand(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ""] = /^\/((?:[\w\u00c0-\u024f:-]|[\u0300-\u036f])+)(?:\s+(.*))?$/s.exec(line) ?? [];
  return name === undefined ? undefined : { name: name.normalize(), argument };
}
