import type { Mode, Permission } from "../../protocol/settings/permissions.ts";
import { columns } from "../../protocol/text.ts";
import { printableLine } from "./printable.ts";

/** Each completes "This session asks ...". */
export const ASKS: Record<Mode, string> = {
  plan: "for a plan: it only reads",
  ask: "before edits and commands",
  "accept-edits": "before commands, and accepts edits",
  yolo: "only before a write outside the folder, or by a rule",
};

const SCOPES: Record<Permission["scope"], string> = {
  user: "all projects",
  project: "this project",
  session: "this session",
  always: 'this session, by "always"',
};

export function ruleTable(rules: Permission[]): string {
  return columns(
    rules.map(({ effect, rule, scope, source }) => [
      effect,
      printableLine(rule),
      SCOPES[scope] + (source ? `, from ${printableLine(source)}` : ""),
    ]),
  );
}
