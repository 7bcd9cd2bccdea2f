import type { Project } from "../project.ts";
import { ToolError } from "../tool.ts";

/** For a name that no tool has: says so if the cause is want of trust. */
export function refuseIfHeldBack(name: string, { heldBack, whyHeldBack }: Project): void {
  if ([...heldBack.ops, ...heldBack.aliases].some((entry) => entry.name === name)) {
    throw new ToolError(`${name} is held back. ${whyHeldBack}`);
  }
}
