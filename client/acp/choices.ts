import type { SessionConfigOption, SessionModeState } from "@agentclientprotocol/sdk";
import { HearthError } from "../../protocol/errors.ts";
import { EFFORTS, MODES } from "../../protocol/settings/choices.ts";
import type { SessionSettings, Settings } from "../sdk/index.ts";

export interface Choices {
  modes: SessionModeState;
  configOptions: SessionConfigOption[];
}

const MODE_LABELS = {
  plan: { name: "Plan", description: "Reads and plans, and changes nothing" },
  ask: { name: "Ask", description: "Asks before edits and commands" },
  "accept-edits": { name: "Accept edits", description: "Edits in the folder freely, and asks before commands" },
  yolo: { name: "Yolo", description: "Edits and runs commands without asking" },
};

/** Older editors know only `modes`; newer ones show `configOptions` in their place. */
export function choicesOf(
  { mode, model, effort }: Pick<Settings, "mode" | "model" | "effort">,
  models: string[],
): Choices {
  const plain = (values: readonly string[]) => values.map((value) => ({ value, name: value }));
  const modeOptions = MODES.map((value) => ({ value, ...MODE_LABELS[value] }));
  const modelOptions = plain([...new Set([...models, model])]);
  return {
    modes: { currentModeId: mode, availableModes: MODES.map((id) => ({ id, ...MODE_LABELS[id] })) },
    configOptions: [
      { type: "select", id: "mode", name: "Mode", category: "mode", currentValue: mode, options: modeOptions },
      { type: "select", id: "model", name: "Model", category: "model", currentValue: model, options: modelOptions },
      {
        type: "select",
        id: "effort",
        name: "Effort",
        category: "thought_level",
        currentValue: effort,
        options: plain(EFFORTS),
      },
    ],
  };
}

/** The daemon checks the value. */
export function settingOf(id: string, value: unknown): SessionSettings {
  if (["mode", "model", "effort"].includes(id)) return { [id]: value };
  throw new HearthError("InvalidParams", `There is no option ${id}. The options are mode, model and effort.`);
}
