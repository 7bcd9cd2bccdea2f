import { hostOf, type MessagesClient } from "../anthropic/client.ts";
import { messagesProvider } from "../anthropic/provider.ts";
import { claudeName } from "../common/claude-name.ts";
import { type Fetch, fetchFor } from "../common/http.ts";
import type { ModelRequest, Provider } from "../common/provider.ts";
import type { Choice } from "./cloud.ts";

/** Claude 4.6 and earlier, which Bedrock and Vertex serve under an API version of their own. */
const OLDER_MODEL = /^claude-(3-|[a-z]+-4(-[0-6])?$)/;

interface ClientOptions {
  baseURL: string;
  defaultHeaders: Record<string, string>;
  fetch: Fetch;
  maxRetries: number;
  openTelemetry: false;
  logLevel: "off";
}

/** What all of Anthropic's clients for a cloud are given. */
export function clientOptions(baseURL: string, { profile, env }: Choice, model = "", olderVersion = ""): ClientOptions {
  const isOlder = olderVersion !== "" && OLDER_MODEL.test(claudeName(model));
  return {
    baseURL,
    defaultHeaders: { ...(isOlder && { "anthropic-version": olderVersion }), ...profile.headers },
    fetch: withPlainErrors(fetchFor(env)),
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
  };
}

/** The Messages API without what only Anthropic's own servers are sure to have: models, search and handing over. */
export function claudeProvider({ baseURL, beta }: MessagesClient): Provider {
  const provider = messagesProvider(hostOf({ baseURL, beta: { messages: beta.messages } }));
  const { warm } = provider;
  return {
    listModels: provider.listModels,
    complete: (request, listener) => provider.complete(plain(request), listener),
    warm: warm && ((request, signal) => warm(plain(request), signal)),
  };
}

function plain({ prefix, settings, ...rest }: ModelRequest): ModelRequest {
  return { ...rest, prefix: { ...prefix, serverSearch: false }, settings: { ...settings, fallbacks: false } };
}

/** Puts a cloud's errors in Anthropic's shape. AWS has a bare `message`, and Google wraps its error in a list. */
function withPlainErrors(fetch: Fetch): Fetch {
  return async (target, init) => {
    const response = await fetch(target, init);
    if (response.status < 400 || !response.headers.get("content-type")?.includes("json")) return response;
    const { status, headers } = response;
    const text = await response.text();
    return new Response(reshaped(text) ?? text, { status, headers });
  };
}

function reshaped(text: string): string | undefined {
  try {
    const [body] = [JSON.parse(text)].flat();
    const said: unknown = body.message ?? body.Message;
    if (body.error || typeof said !== "string") return JSON.stringify(body);
    // Bedrock has no code for an overflow, only this wording.
    const message = said.startsWith("Input is too long") ? `prompt is too long: ${said}` : said;
    return JSON.stringify({ error: { message } });
  } catch {
    return undefined;
  }
}
