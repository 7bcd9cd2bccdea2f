import type { Message } from "vscode-jsonrpc/node";
import * as z from "zod";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import { JsonShape } from "../../../protocol/json/json-shape.ts";
import { explainIssues } from "../../../protocol/json/validation.ts";
import { LIMITS } from "../../../protocol/limits.ts";

export type RequestId = string | number;

export type Incoming = { message: Message; requestId?: RequestId } | { error: HearthError; id: RequestId | null };

const Id = z.union([z.string(), z.number()]);
const Request = z.object({
  jsonrpc: z.literal("2.0"),
  id: Id.optional(),
  method: z.string(),
  params: z.custom<object>((value) => typeof value === "object" && value !== null, "must be an object").optional(),
});
const Response = z
  .object({ jsonrpc: z.literal("2.0"), id: Id, result: z.unknown().optional(), error: z.looseObject({}).optional() })
  .refine((response) => "result" in response || "error" in response);

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** Checks a frame before vscode-jsonrpc sees it, since that answers nothing to what it cannot read. */
export function readFrame(frame: Buffer): Incoming | undefined {
  let value: unknown;
  try {
    const text = utf8.decode(frame);
    if (text.trim() === "") return undefined;
    const excess = new JsonShape(LIMITS.frameValues).excessAfter(frame);
    if (excess)
      return { id: null, error: new HearthError("LimitExceeded", `The JSON ${excess}. Send less at a time.`) };
    value = JSON.parse(text);
  } catch (error) {
    return { id: null, error: new HearthError("ParseError", `The frame is not UTF-8 JSON: ${messageOf(error)}`) };
  }

  const request = Request.safeParse(value);
  if (request.success) return { message: request.data, requestId: request.data.id };
  const response = Response.safeParse(value);
  if (response.success) return { message: response.data };
  const problem = Array.isArray(value) ? "send a batch's requests one by one" : explainIssues(request.error);
  const id = z.object({ id: Id }).safeParse(value).data?.id ?? null;
  return { id, error: new HearthError("InvalidRequest", `Not a JSON-RPC 2.0 request: ${problem}`) };
}
