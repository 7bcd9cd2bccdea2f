import { randomUUID } from "node:crypto";
import type { JsonObject, ToolCallBlock } from "../../../protocol/content/content.ts";
import { ModelError } from "../common/provider.ts";
import { parseToolInput, unreadableInput } from "../common/tool-input.ts";

export interface StreamedCall {
  id: string;
  name: string;
  json: string;
  native?: JsonObject;
}

/** For a call that the server could not read and did not pass on. The model is told in this call's result. */
export function lostCall(problem: string): ToolCallBlock {
  return { ...callBlock({ id: "", name: "unnamed", json: "" }, false), input: unreadableInput("", problem) };
}

/** A call that was cut gets no input, and an id that no other call can have. */
export function callBlock({ id, name, json, native }: StreamedCall, isCut: boolean): ToolCallBlock {
  if (!name && !isCut) throw new ModelError("malformed", "The model called a tool without naming it.");
  return {
    type: "tool_call",
    id: id && !isCut ? id : `call_${randomUUID().replaceAll("-", "")}`,
    // Open models leak their control tokens into names, and other providers reject a history that has such a name.
    name: name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed",
    input: isCut ? {} : parseToolInput(json),
    native,
  };
}
