import { JsonObject } from "../../../protocol/content/content.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { head } from "../../../protocol/text.ts";

/** Enough for the model to know its call again. */
const LONGEST_QUOTE = 2000;

/** Input that does not parse is never repaired: a guess at a command or an edit could do harm. */
export function parseToolInput(json: string): JsonObject {
  try {
    const parsed = JsonObject.safeParse(JSON.parse(json.trim() || "{}"));
    return parsed.data ?? unreadableInput(json, "they are JSON of another kind");
  } catch (error) {
    return unreadableInput(json, messageOf(error));
  }
}

/** Stands in the log for arguments that cannot be read. It is an object, so every wire takes it back. */
export function unreadableInput(json: string, problem: string): JsonObject {
  return { INVALID_JSON: head(json, LONGEST_QUOTE), problem: head(problem, LONGEST_QUOTE) };
}

/** Why a call's arguments could not be read, if they could not. Such a call must not run. */
export function whyUnreadable(input: JsonObject): string | undefined {
  return "INVALID_JSON" in input ? String(input.problem) : undefined;
}
