// Renders docs/reference/settings.md from the settings' schemas.
import { toJSONSchema } from "zod";
import { ProviderProfile, Quirks } from "../../protocol/settings/provider-profile.ts";
import { DEFAULT_SETTINGS, PROJECT_KEYS, SessionSettings, Settings } from "../../protocol/settings/settings.ts";
import { code, page, table } from "./markdown.ts";

function meaning(key: string, schema): string {
  if (!schema.description) throw new Error(`The setting ${key} needs a .describe() for the manual`);
  const choices = toJSONSchema(schema).enum;
  return schema.description + (choices ? ` One of ${choices.map(code).join(", ")}.` : "");
}

function defaultOf(key: string): string {
  const value = DEFAULT_SETTINGS[key] ?? {};
  if (typeof value !== "object") return code(value);
  return Object.values(value).map(code).join(", ");
}

const placesOf = (key) =>
  [key in SessionSettings.shape && "session", PROJECT_KEYS.includes(key) && "project"].filter(Boolean).join(", ");

const keyTable = (entries) =>
  table(
    ["Key", "Meaning"],
    entries.map(([key, schema]) => [code(key), meaning(key, schema.description ? schema : schema.unwrap())]),
  );

export function settingsPage(): string {
  return page("Settings", "protocol/settings/", [
    "Look up a setting's default and meaning. [Configuration](../guides/configuration.md) shows how to change one.",
    "Your config file takes every key. The last column says whether a session or a project's `.hearth.json` may set the key\ntoo. A project may also set a `mode` that is tighter than yours. An empty default means unset, or an empty list.",
    table(
      ["Key", "Default", "Meaning", "Also in"],
      Object.entries(Settings.shape)
        .sort(([left], [right]) => (left < right ? -1 : 1))
        .map(([key, schema]) => [code(key), defaultOf(key), meaning(key, schema), placesOf(key)]),
    ),
    "## Provider keys",
    "These go under `providers.NAME`, to [add a provider](../guides/providers.md#your-own) or change a built-in one.",
    keyTable(Object.entries(ProviderProfile.shape).filter(([key]) => !(key in Quirks.shape))),
    "## Quirks",
    "These describe [an OpenAI-compatible server](model-apis.md#quirks), under `providers.NAME` or in its `byModel`.",
    keyTable(Object.entries(Quirks.shape)),
  ]);
}
