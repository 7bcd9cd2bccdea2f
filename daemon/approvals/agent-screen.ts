import type { Env } from "../../protocol/environment.ts";
import type { RuleLists } from "../../protocol/settings/permissions.ts";
import type { Action } from "../../tools/action.ts";
import type { Folder } from "../../tools/folder.ts";
import type { Screen } from "../../tools/runner/runtime.ts";
import { ToolError } from "../../tools/tool.ts";
import type { Session } from "../store/sessions.ts";
import { Rulebook } from "./rulebook.ts";
import type { RuleSources } from "./saved-rules.ts";
import { SavedRules } from "./saved-rules.ts";

/** Rules that hold beside the folder's. */
interface More {
  session?: Session;
  permissions?: RuleLists;
}

/** Holds an agent's calls outside any turn to the rules. Nobody can be asked there, so what would ask is refused. */
export function agentScreen(
  sources: RuleSources,
  folder: Folder,
  env: Env,
  { session, permissions }: More = {},
): Screen {
  const saved = new SavedRules(sources, folder.root, env, session);
  const whole = saved.listWhole();
  const rules = new Rulebook(permissions ? saved.list(permissions) : whole, saved.root, folder, env);
  return {
    restrictionOn: rules.restrictionOn,
    async authorize(action: Action) {
      const objection = await rules.objection(action);
      if (objection) throw new ToolError(`This needs the user's approval, which cannot be given here. ${objection}.`);
    },
  };
}

export function bothScreens(first: Screen, second: Screen): Screen {
  return {
    restrictionOn(place) {
      const effects = [first.restrictionOn(place), second.restrictionOn(place)];
      return effects.includes("deny") ? "deny" : effects.find(Boolean);
    },
    async authorize(action) {
      await first.authorize(action);
      await second.authorize(action);
    },
  };
}
