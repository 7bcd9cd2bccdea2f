import * as z from "zod";
import { columns, oneLine, plural } from "../../../protocol/text.ts";
import { linesWithin } from "../../../tools/budget.ts";
import { COMMAND_KINDS, type CommandKind, type Configured, LONE_COMMANDS } from "../../../tools/project.ts";
import { defineTool } from "../../../tools/tool.ts";
import type { Op } from "./op.ts";

export const registry: Op = defineTool({
  name: "registry",
  description: "List what is configured here, from where, and whether it is in force.",
  level: "read",
  input: z.strictObject({}),
  prepare: (_input, { project: readProject, ops, budget, ...host }) => ({
    summary: "registry",
    async execute() {
      const project = readProject();
      const isNameTaken = (kind: CommandKind, name: string): boolean =>
        ((kind === "ops" || kind === "aliases") && !ops.get(name)?.isCustom) ||
        (kind === "aliases" && project.ops.some((op) => op.name === name));
      const rows = COMMAND_KINDS.flatMap((kind) => [
        ...project[kind].map((entry) => row(kind, entry, isNameTaken(kind, entry.name) ? "name is taken" : "in force")),
        ...project.heldBack[kind].map((entry) => row(kind, entry, "held back")),
      ]);
      for (const name of LONE_COMMANDS) {
        const { command, source = "", isHeldBack } = project.lone[name];
        if (command) rows.push([name, "in force", source, oneLine(command, 120)]);
        if (isHeldBack) rows.push([name, "held back", project.root, ""]);
      }
      const lines = rows.length > 0 ? linesWithin(columns(rows).split("\n"), budget) : ["Nothing is configured."];
      if (lines.length < rows.length) lines.push(`[${rows.length - lines.length} more. Raise the budget for them.]`);
      const trust = project.whyHeldBack ?? `${project.root} is ${project.isTrusted ? "" : "not "}trusted.`;
      const { serverStates } = await import("../../../tools/language/overview.ts");
      const servers = serverStates(project, host).map(({ name, state, detail }) => [`  ${name}`, state, detail]);
      lines.push(`Language servers${project.isTrusted ? "" : ", which need `hearth trust`"}:`, columns(servers));
      return { text: [trust, ...lines].join("\n"), outcome: plural(rows.length, "entry", "entries") };
    },
  }),
});

/** An MCP server's arguments, variables, headers and URL may all hold secrets, so only its program or host is shown. */
function whatItDoes(entry: Configured<CommandKind>): string {
  if ("headers" in entry) return `${entry.command ?? URL.parse(entry.url ?? "")?.host ?? "http"} …`;
  if ("extensions" in entry) return `${Object.keys(entry.extensions).join(" ")}: ${entry.command.join(" ")}`;
  if ("on" in entry) return `${entry.on}: ${entry.command}`;
  return "command" in entry ? entry.command : JSON.stringify(entry.ops);
}

function row(kind: CommandKind, entry: Configured<CommandKind>, state: string): string[] {
  const files = "glob" in entry ? `${entry.glob.join(" ")}: ` : "";
  return [`${kind}.${entry.name}`, state, entry.source, oneLine(files + whatItDoes(entry), 120)];
}
