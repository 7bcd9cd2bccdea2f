import { APIError } from "openai/core/error";
import * as z from "zod";
import { connectionFailure, kindOfStatus, saysOverflow } from "../common/http-failure.ts";
import { type FailureKind, ModelError } from "../common/provider.ts";
import { refusalError } from "../common/reset-time.ts";

const LONGEST_MESSAGE = 1000;

/** By an error's `code`, or else its `type`. These say more than the status, and an error in a stream has none. */
const KIND_OF_CODE = new Map<unknown, FailureKind>([
  ["context_length_exceeded", "overflow"],
  ["exceed_context_size_error", "overflow"],
  ["insufficient_quota", "quota"],
  ["usage_limit_reached", "quota"],
  ["billing_hard_limit_reached", "quota"],
  ["tool_use_failed", "malformed"],
  ["output_parse_failed", "malformed"],
  ["invalid_api_key", "auth"],
  ["model_not_found", "fatal"],
  ["data_residency_mismatch", "fatal"],
  ["content_filter", "policy"],
  ["invalid_prompt", "policy"],
  ["invalid_encrypted_content", "invalid"],
]);

/** Families of codes, such as `bio_policy` and `image_too_large`, to which OpenAI keeps adding. */
const POLICY_CODE = /policy|moderation/i;
const IMAGE_CODE = /image/;
/** Gemini answers a bad key with 400, and no code of its own. */
const BAD_KEY_WORDING = /API key not valid|pass a valid API key|API key expired/i;

const text = z.string().optional().catch(undefined);
const Details = z.object({
  message: text,
  /** Nvidia's, in place of a message. */
  detail: text,
  param: text,
  type: text,
  code: z.union([z.string(), z.number()]).optional().catch(undefined),
  /** OpenRouter's: what the provider behind it said, and why moderation objected. */
  metadata: z
    .object({ raw: text, reasons: z.array(z.string()).optional() })
    .optional()
    .catch(undefined),
});
type Details = z.infer<typeof Details>;

/** The error in a body. Gemini wraps it in an array, and some servers leave out the `error` around it. */
export function errorIn(body: unknown): unknown {
  const first: unknown = Array.isArray(body) ? body[0] : body;
  return first && typeof first === "object" && "error" in first && first.error ? first.error : first;
}

/** For an error that came with status 200. */
export function errorInStream(body: unknown): APIError {
  return new APIError(undefined, errorIn(body) ?? "no reason", undefined, undefined);
}

export function toModelError(error: unknown, host: string): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof z.ZodError || error instanceof SyntaxError) {
    const reason = error instanceof z.ZodError ? z.prettifyError(error) : error.message;
    return new ModelError("malformed", `${host} sent a reply that Hearth cannot read: ${reason}`);
  }
  if (!(error instanceof APIError) || (!error.status && !error.error)) {
    return connectionFailure(host, error);
  }
  const details = Details.safeParse(error.error).data ?? { message: text.parse(error.error) };
  const { detail, message = detail ?? error.message.replace(`${error.status} `, ""), code, type, metadata } = details;
  const field = details.param && !message.includes(details.param) ? `parameter ${details.param}` : undefined;
  const said = [field, message, metadata?.raw, metadata?.reasons?.join(", ")].filter(Boolean).join(": ");
  return refusalError(
    kindOf(details, error.status, said),
    `${host} answered ${error.status ?? code ?? type ?? "with an error"}: ${said.slice(0, LONGEST_MESSAGE)}`,
    { status: error.status ?? code, headers: error.headers, body: error.error },
  );
}

function kindOf({ code, type, metadata }: Details, httpStatus: number | undefined, said: string): FailureKind {
  const known = KIND_OF_CODE.get(code) ?? KIND_OF_CODE.get(type);
  if (known) return known;
  if (metadata?.reasons || POLICY_CODE.test(`${code} ${type}`)) return "policy";
  if (IMAGE_CODE.test(String(code))) return "invalid";
  if (saysOverflow(said)) return "overflow";
  if (BAD_KEY_WORDING.test(said)) return "auth";
  const status = httpStatus ?? (typeof code === "number" ? code : undefined);
  if (status) return kindOfStatus(status);
  return type === "invalid_request_error" ? "invalid" : "transient";
}
