import { createHash } from "node:crypto";
import type { Image } from "../../../protocol/content/content.ts";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import { Settings } from "../../../protocol/settings/settings.ts";
import type { ModelRequest } from "../common/provider.ts";

export const NO_IMAGES = "[An image was here. This model does not take images.]";

/** The profile as it holds for one model. */
export function profileFor(profile: ProviderProfile, model: string): ProviderProfile {
  const matches = Object.entries(profile.byModel ?? {}).filter(([start]) => model.startsWith(start));
  matches.sort(([a], [b]) => a.length - b.length);
  return Object.assign({}, profile, ...matches.map(([, quirks]) => quirks));
}

export interface Options {
  effort?: Settings["effort"];
  temperature?: number;
  maxTokens?: number;
  cacheKey?: string;
}

/** What both formats may send besides the conversation. What the model does not take is undefined. */
export function optionsOf({ prefix, settings, affordable }: ModelRequest, profile: ProviderProfile): Options {
  // Many servers reject a limit above their model's, so none is sent where that is unknown.
  const longest = Math.min(affordable ?? Infinity, profile.maxOutputTokens ?? profile.usualOutputTokens ?? Infinity);
  return {
    effort: nearestEffort(settings.effort, profile.efforts ?? []),
    temperature: profile.takesTemperature === false ? undefined : profile.temperature,
    maxTokens: longest < Infinity ? Math.min(settings.maxTokens, longest) : undefined,
    // Sessions with one prefix share a key, so that they reach the machine that has it cached.
    cacheKey: profile.promptCacheKey ? digest(JSON.stringify(prefix), 32) : undefined,
  };
}

/** The highest that is taken and no higher than the one wanted, or else the lowest. */
function nearestEffort(wanted: Settings["effort"], taken: Settings["effort"][]): Options["effort"] {
  const order = Settings.shape.effort.options;
  const rising = order.filter((effort) => taken.includes(effort));
  return rising.findLast((effort) => order.indexOf(effort) <= order.indexOf(wanted)) ?? rising[0];
}

export function digest(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}

export function dataUrl({ mediaType, data }: Image): string {
  return `data:${mediaType};base64,${data}`;
}

/** Neither format has a flag for a call that failed. */
export function resultText({ ok, text }: { ok: boolean; text: string }): string {
  return ok ? text : `Error: ${text}`;
}
