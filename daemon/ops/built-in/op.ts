import type { WorkspaceHost } from "../../../tools/runner/host.ts";
import type { Tool } from "../../../tools/tool.ts";
import type { RuleSources } from "../../approvals/saved-rules.ts";
import type { WorkspaceUse } from "../../workspaces/workspace.ts";

/** What an op can reach that is about Hearth itself. The model is offered none of these. */
export interface OpHost extends WorkspaceHost {
  services: RuleSources;
  use: WorkspaceUse;
  /** Every op that this caller has here. */
  ops: ReadonlyMap<string, Op>;
}

export type Op = Tool<OpHost>;

/** An op by its short name or its tool's. */
export function findOp(ops: ReadonlyMap<string, Op>, name: string): Op | undefined {
  return ops.get(name) ?? [...ops.values()].find(({ op }) => op === name);
}

/** An op's name, and what follows its first colon. */
export function splitOp(text: string): { name: string; args?: string } {
  const [, name = "", args] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  return { name, args };
}
