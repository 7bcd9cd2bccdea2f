import type { Env } from "../../protocol/environment.ts";
import type { Action } from "../../tools/action.ts";
import type { Folder } from "../../tools/folder.ts";
import type { Screen } from "../../tools/runner/runtime.ts";
import { ToolError } from "../../tools/tool.ts";
import { Rulebook } from "./rulebook.ts";
import type { RuleSources } from "./saved-rules.ts";
import { SavedRules } from "./saved-rules.ts";

/** Holds an agent's calls outside any turn to the rules. Nobody can be asked there, so what would ask is refused. */
export function agentScreen(sources: RuleSources, folder: Folder, env: Env): Screen {
  const saved = new SavedRules(sources, folder.root, env);
  const rules = new Rulebook(saved.listWhole(), saved.root, folder, env);
  return {
    restrictionOn: rules.restrictionOn,
    async authorize(action: Action) {
      const objection = await rules.objection(action);
      if (objection) throw new ToolError(`This needs the user's approval, which an agent cannot give. ${objection}.`);
    },
  };
}
