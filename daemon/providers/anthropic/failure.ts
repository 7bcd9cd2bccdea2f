import { APIConnectionTimeoutError, APIError } from "@anthropic-ai/sdk/core/error";
import { connectionFailure, kindOfStatus, saysOverflow } from "../common/http-failure.ts";
import { type FailureKind, ModelError } from "../common/provider.ts";
import { refusalError } from "../common/reset-time.ts";
import type { Answer } from "../common/send.ts";

/** An error inside a stream has a type but no status. */
const KIND_OF_TYPE: Record<string, FailureKind> = {
  invalid_request_error: "invalid",
  authentication_error: "auth",
  permission_error: "auth",
  billing_error: "quota",
  not_found_error: "fatal",
  validationException: "invalid",
};

const RETENTION_WORDING = /data[ _-](retention|sharing)/i;
const RETENTION_WAY_OUT =
  "This model needs 30-day data retention. Have that turned on for your account, " +
  "or choose a model without the condition, such as with --model claude-opus-5-5.";

/** The error that the SDK makes of a refusal, or of an error event in a stream that began well. */
export function apiError(url: URL, { status, headers }: Answer, text: string): APIError {
  const body = jsonOrText(text);
  const isJson = typeof body === "object";
  return new APIError(
    status >= 300 ? status : undefined,
    isJson ? body : undefined,
    text,
    new Headers(headers()),
    undefined,
    { request: { method: "POST", url: url.href } },
  );
}

function jsonOrText(text: string): object | string {
  try {
    return JSON.parse(text) ?? text;
  } catch {
    return text;
  }
}

export function silenceError(): Error {
  return new APIConnectionTimeoutError();
}

export function toModelError(error: unknown, baseURL: string): ModelError {
  if (error instanceof ModelError) return error;
  const { host } = new URL(baseURL);
  if (error instanceof APIConnectionTimeoutError)
    return new ModelError("transient", `${host} went silent for too long.`);
  if (!(error instanceof APIError) || (!error.status && !error.type)) {
    return connectionFailure(host, error);
  }
  const message = `${host} answered ${error.status ?? error.type}: ${error.apiMessage ?? error.message}`;
  if ((error.status === 400 || error.status === 403) && RETENTION_WORDING.test(message)) {
    return Object.assign(new ModelError("fatal", message), { wayOut: RETENTION_WAY_OUT });
  }
  return refusalError(kindOf(error), message, { status: error.status, headers: error.headers });
}

function kindOf(error: APIError): FailureKind {
  if (error.errorCode?.endsWith("spend_limit_reached")) return "quota";
  if (String(error.type) === "exceed_context_size_error") return "overflow";
  if (error.status !== 429 && saysOverflow(error.apiMessage ?? error.message)) return "overflow";
  return error.status ? kindOfStatus(error.status) : (KIND_OF_TYPE[error.type ?? ""] ?? "transient");
}
