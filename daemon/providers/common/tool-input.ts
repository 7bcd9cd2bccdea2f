import { JsonObject } from "../../../protocol/content/content.ts";
import { ModelError } from "./provider.ts";

/** Input that does not parse is never repaired: a guess at a command or an edit could do harm. */
export function parseToolInput(tool: string, json: string): JsonObject {
  try {
    return JsonObject.parse(JSON.parse(json.trim() || "{}"));
  } catch {
    throw new ModelError("malformed", `The model's input for ${tool} was not a JSON object.`);
  }
}
