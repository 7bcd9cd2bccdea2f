import type { JsonObject } from "../../../../protocol/content/content.ts";
import type { StreamedCall } from "../calls.ts";
import type { CallFragment } from "./chunk.ts";

export interface OpenCall extends StreamedCall {
  index: CallFragment["index"];
}

/** Adds a fragment to the call that it continues, or starts one. Servers repeat or omit both `index` and `id`. */
export function addCallFragment(calls: OpenCall[], fragment: CallFragment): OpenCall {
  const { index, id } = fragment;
  const name = fragment.function?.name ?? "";
  const json = fragment.function?.arguments ?? "";
  const atIndex = calls.filter((call) => typeof index !== "number" || call.index === index);
  const last = atIndex.findLast((call) => id && call.id === id) ?? atIndex.at(-1);
  const call = last && !startsAnother(last, id ?? "", name, json) ? last : { index, id: "", name: "", json: "" };
  if (call !== last) calls.push(call);
  return Object.assign(call, {
    id: call.id || (id ?? ""),
    name: call.name || name,
    json: call.json + json,
    ...(fragment.extra_content && { native: { extra_content: fragment.extra_content } }),
  });
}

function startsAnother(call: OpenCall, id: string, name: string, json: string): boolean {
  if (!name || !call.name) return false;
  if (name !== call.name || (id && call.id && id !== call.id)) return true;
  return (!id || json.startsWith("{")) && json !== "" && isWholeObject(call.json);
}

function isWholeObject(json: string): boolean {
  try {
    return json.endsWith("}") && Boolean(JSON.parse(json));
  } catch {
    return false;
  }
}

/** OpenRouter streams `reasoning_details` in pieces, and wants them back whole. */
export function addDetailFragment(details: JsonObject[], fragment: JsonObject): void {
  const last = details.at(-1);
  const field = fragment.type === "reasoning.summary" ? "summary" : "text";
  const continues = last && last.type === fragment.type && last.index === fragment.index && !("data" in fragment);
  if (!continues) return void details.push(fragment);
  const joined = `${last[field] ?? ""}${fragment[field] ?? ""}`;
  const given = Object.entries(fragment).filter(([, value]) => value);
  Object.assign(last, Object.fromEntries(given), { [field]: joined });
}
