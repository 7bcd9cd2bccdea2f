import { hostPathOf } from "../../protocol/settings/host-path.ts";
import { columns } from "../../protocol/text.ts";
import type { Result, Settings } from "../sdk/index.ts";
import { printable } from "./printable.ts";

/** A longer value, such as a list of paths, overhangs, so that it does not push every source off the screen. */
const VALUE_WIDTH = 28;

/** `key` may be a path, such as `providers.groq.model`. */
export function settingAt(settings: Settings, key: string): unknown {
  const value = (hostPathOf(key) ?? key.split(".")).reduce<unknown>(
    (inner, step) => new Map(Object.entries(inner ?? {})).get(step),
    settings,
  );
  if (value === undefined) throw new Error(`${key} is not set. \`hearth config\` lists what is.`);
  return value;
}

export function shownSetting(settings: Settings, key: string): string {
  const value = settingAt(settings, key);
  return printable(typeof value === "string" ? value : JSON.stringify(value));
}

export function settingsTable({ settings, sources }: Result<"config/get">): string {
  const rows = Object.keys(settings).map((key) => [key, shownSetting(settings, key), sources[key] ?? "default"]);
  return columns(rows, VALUE_WIDTH);
}
