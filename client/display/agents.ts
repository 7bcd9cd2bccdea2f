import { columns, oneLine } from "../../protocol/text.ts";
import type { Result } from "../sdk/index.ts";
import { printableLine } from "./printable.ts";

type AgentList = Result<"agents/list">;

export function agentsTable({ agents }: AgentList): string {
  const rows = agents.map(({ id, canBeSpawned, description, file }) => [
    id,
    canBeSpawned ? "spawnable" : "main only",
    `${oneLine(description, 100)}${file ? ` (${file})` : ""}`,
  ]);
  rows.unshift(["orchestrator", "default", "does the work itself, or delegates it"]);
  return columns(rows.map((row) => row.map(printableLine)));
}

/** What is not in force, though it is no fault. */
export function agentRemarks({ heldBack, unused = [] }: AgentList): string[] {
  return [...heldBack.map((file) => `${file} loads only after \`hearth trust\`.`), ...unused].map(printableLine);
}
