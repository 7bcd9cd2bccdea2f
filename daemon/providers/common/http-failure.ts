import { type FailureKind, ModelError } from "./provider.ts";

export function kindOfStatus(status: number): FailureKind {
  if (status === 401 || status === 403) return "auth";
  if (status === 402) return "quota";
  if (status === 413) return "overflow";
  if (status === 400 || status === 422) return "invalid";
  return status === 408 || status === 409 || status === 429 || status >= 500 ? "transient" : "fatal";
}

/** Most servers have no code for a request that is too large, only a wording of their own. */
const OVERFLOW_WORDINGS = [
  /maximum (context|prompt) length/, // vLLM, DeepSeek, OpenRouter, Mistral, xAI
  /exceeds the maximum number of tokens/, // Gemini
  /(prompt|input) (is )?too long/, // Anthropic, Bedrock, Ollama
  /exceed\w* (the )?(max\w* |available |model's )?context|contextwindowexceeded/, // Ollama, llama.cpp, OpenAI, LiteLLM
  /greater than the context length|context length of only|context size has been exceeded/, // LM Studio
  /request too large/, // OpenAI and Groq, for more tokens than the account may use in a minute
];

export function saysOverflow(message: string): boolean {
  const said = message.toLowerCase();
  return OVERFLOW_WORDINGS.some((wording) => wording.test(said));
}

/** `retry-after` holds seconds or a date. Some servers send the more exact `retry-after-ms` too. */
export function retryAfterMs(headers: Headers | undefined): number | undefined {
  const exact = Number.parseFloat(headers?.get("retry-after-ms") ?? "");
  if (exact >= 0) return exact;
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function connectionFailure(host: string, error: unknown): ModelError {
  const cause = rootCause(error);
  const isNobodyHere = /ECONNREFUSED (127\.|::1)/.test(cause);
  return new ModelError(isNobodyHere ? "absent" : "transient", `The connection to ${host} failed: ${cause}`);
}

/** An SDK's "Connection error." says nothing; the reason is at the end of its chain of causes. */
function rootCause(error: unknown): string {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  if (!(error instanceof Error)) return String(error);
  return error.cause ? rootCause(error.cause) : error.message;
}
