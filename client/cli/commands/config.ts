import { addressOf, statePaths } from "../../../protocol/wire/address.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { settingValue } from "../../args/setting-value.ts";
import { settingAt, settingsTable, shownSetting } from "../../display/settings.ts";
import { note, print, printJson, warn } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth config [get [KEY] | set KEY VALUE | unset KEY | path]",
  details: "Shows the settings in force in this folder, with keys masked, or changes your own config file.",
  example: "hearth config set effort medium",
  flags: { json: { about: "Print JSON" } },
  completes: [["get", "set", "unset", "path"]],
  words: [0, 3],
  async run([verb = "get", key, value], { json }) {
    if (verb === "get" && value === undefined) await show(key, json);
    else if (verb === "set" && key && value !== undefined) await change(key, settingValue(key, value));
    else if (verb === "unset" && key && value === undefined) await change(key, undefined);
    else if (verb === "path" && !key) print(statePaths(addressOf(process.env).home).config);
    else throw new UsageError("Those arguments do not fit.");
    return EXIT.done;
  },
});

async function change(key: string, value: unknown): Promise<void> {
  const { path } = await withHearth((hearth) => hearth.call("config/set", { key, value }));
  note(value === undefined ? `Removed ${key} from ${path}.` : `Set ${key} in ${path}.`);
}

async function show(key: string | undefined, json: boolean | undefined): Promise<void> {
  const resolved = await withHearth((hearth) => hearth.call("config/get", { cwd: process.cwd() }));
  const { settings, warnings } = resolved;
  for (const warning of warnings) warn(warning);
  if (json) printJson(key === undefined ? settings : settingAt(settings, key));
  else print(key === undefined ? settingsTable(resolved) : shownSetting(settings, key));
}
