import { randomUUID } from "node:crypto";
import type { JsonObject, ToolCallBlock } from "../../../protocol/content/content.ts";
import { ModelError } from "../common/provider.ts";
import { parseToolInput } from "../common/tool-input.ts";

export interface StreamedCall {
  id: string;
  name: string;
  json: string;
  native?: JsonObject;
}

/** A call that was cut gets no input, and an id that no other call can have. */
export function callBlock({ id, name, json, native }: StreamedCall, isCut: boolean): ToolCallBlock {
  if (!name && !isCut) throw new ModelError("malformed", "The model called a tool without naming it.");
  return {
    type: "tool_call",
    id: id && !isCut ? id : `call_${randomUUID().replaceAll("-", "")}`,
    // Open models leak their control tokens into names, and other providers reject a history that has such a name.
    name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    input: isCut ? {} : parseToolInput(name, json),
    native,
  };
}
