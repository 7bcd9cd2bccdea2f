import { EFFECTS } from "../../protocol/settings/permissions.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { statePaths } from "../../protocol/wire/address.ts";
import { Folder } from "../../tools/folder.ts";
import type { Project } from "../../tools/project.ts";
import { catalogFor } from "../agent/agents/catalog.ts";
import { Rulebook } from "../approvals/rulebook.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import { surveyOtherTools } from "../config/other-tools/survey.ts";
import { unreadSetUp } from "../config/other-tools/unread.ts";
import { unusedInCommands } from "../extensions/commands.ts";
import { Instructions } from "../extensions/instructions/instructions.ts";
import type { Where } from "../extensions/markdown-files.ts";
import { peekAtTrust } from "../store/rights/trust.ts";
import { unknownAgentModels, unknownRuleTools } from "../turn/set-up-warnings.ts";

/** What instructions, agents, commands and the user's rules say that has no effect. */
export async function unusedInstructions(
  { ops, aliases, heldBack }: Project,
  where: Where & { settings: Settings },
): Promise<string[]> {
  const { cwd, home, env, settings } = where;
  const permissions = EFFECTS.flatMap((effect) =>
    (settings.permissions[effect] ?? []).map((rule) => ({ effect, rule, scope: "user" as const })),
  );
  const trust = peekAtTrust(statePaths(home).database);
  const foreign = settings.otherTools ? surveyOtherTools(cwd, env, trust).restrictions : [];
  const rules = new Rulebook([...permissions, ...foreign], checkoutOf(cwd).root, new Folder(cwd, undefined), env);
  const catalog = await catalogFor({ config: { home }, store: { trust } }, where);
  return [
    ...(await Instructions.load(where, rules.restrictionOn)).problems,
    ...catalog.problems,
    ...catalog.unused,
    ...(await unusedInCommands(where)),
    ...(settings.otherTools ? unreadSetUp(where.cwd, where.env) : []),
    ...(await unknownAgentModels(settings, async () => [...catalog.agents.keys()])),
    ...(await unknownRuleTools(
      permissions.map(({ rule }) => rule),
      () => [...ops, ...aliases, ...heldBack.ops].map(({ name }) => name),
    )),
  ];
}
