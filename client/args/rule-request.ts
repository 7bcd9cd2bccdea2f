import { EFFECTS, type RuleScope, RuleText } from "../../protocol/settings/permissions.ts";
import { ruleTable } from "../display/permissions.ts";
import type { Hearth } from "../sdk/index.ts";
import { UsageError } from "./command.ts";

/** Does what `hearth permissions` or `/permissions` was asked, and returns what to show. */
export async function requestRules(
  hearth: Hearth,
  where: { cwd?: string; sessionId?: string },
  chosen: RuleScope | undefined,
  verb: string,
  rule: string,
): Promise<string> {
  if (verb === "list" && !rule) {
    const { rules } = await hearth.call("permissions/list", where);
    return rules.length > 0 ? ruleTable(rules) : "There are no rules here.";
  }
  const effect = EFFECTS.find((each) => each === verb);
  if (!rule || (!effect && verb !== "remove"))
    throw new UsageError("Give list, or one of allow, ask, deny and remove with a rule, such as: allow bash(npm test)");
  const problem = RuleText.safeParse(rule).error?.issues[0]?.message;
  if (problem) throw new UsageError(`${problem}.`);
  const scope = chosen ?? (where.sessionId === undefined ? "project" : "session");
  if (effect) return `Added: ${ruleTable([await hearth.call("permissions/add", { ...where, effect, rule, scope })])}`;
  const { removed } = await hearth.call("permissions/remove", { ...where, rule, scope: chosen });
  return removed.map((each) => `Removed: ${ruleTable([each])}`).join("\n");
}
