import type { Block, Container, Image, Usage } from "../../../protocol/content/content.ts";
import type { Prefix } from "../../../protocol/content/prefix.ts";
import type { Env } from "../../../protocol/environment.ts";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import type { Settings } from "../../../protocol/settings/settings.ts";

export type UserPart =
  | { type: "text"; text: string; isNotice?: true }
  | { type: "image"; image: Image }
  | { type: "result"; callId: string; ok: boolean; text: string; images: Image[] };

export type Message =
  { role: "user"; parts: UserPart[] } | { role: "assistant"; blocks: Block[]; container?: Container };

export interface ModelRequest {
  /** A `summary` is written for compaction. */
  purpose: "reply" | "summary";
  prefix: Prefix;
  messages: Message[];
  settings: Settings;
  /** The dotted paths of fields that this server refuses, which a wire leaves out of the body. */
  omit?: readonly string[];
  /** The longest reply that the account can pay for, where the server has named one. */
  affordable?: number;
  /** The tools' schemas go as they were stored, and not as their portable part. */
  rawSchemas?: boolean;
}

export interface ReplyListener {
  signal: AbortSignal;
  onDelta(kind: "text" | "thinking" | "tool_input", text: string, tool?: string): void;
  /** The tokens so far, from a provider that counts them before the reply is whole. */
  onCounted?(counted: Counted): void;
  /** The deltas so far are void, and the reply begins again. */
  onWithdraw?(): void;
}

export type Counted = Pick<Reply, "model" | "usage" | "searches">;

export interface Reply {
  /** The model that served it, which may be a fallback. */
  model: string;
  blocks: Block[];
  /** `pause` asks for the reply to be sent back, `length` is the output limit and `context` the window. */
  stop: "end" | "pause" | "length" | "context" | "refusal";
  refusal?: string;
  /** The call whose input was cut off. It is in `blocks` with an empty input, and must not be run. */
  cutCallId?: string;
  usage: Usage;
  /** How often the provider's own search tool ran, which is charged for. */
  searches?: number;
  /** What the request was charged for besides `usage`, such as the attempt of a model that refused. */
  alsoBilled?: Counted[];
  /** The size of the conversation with this reply, where `usage` adds up several passes over it. */
  contextTokens?: number;
  container?: Container;
  /** What the user should know of how it was served. */
  warnings?: string[];
}

/** Where requests go, and as whom. It is held in memory only. */
export interface Endpoint {
  provider: string;
  profile: ProviderProfile;
  baseURL: string;
  credential: { apiKey: string } | { token: () => Promise<AccessToken> };
  headers: Record<string, string>;
  /** The client's, for its proxy and certificates. */
  env: Env;
  /** A cloud's own SDK, in place of the wire's usual client. */
  connect?(): Promise<Provider>;
}

/** Whether the server searches the web and hands over to a fallback by itself, as Anthropic's own API does. */
export function hasServerTools({ wire, cloud, server }: ProviderProfile): boolean {
  return wire === "anthropic" && !cloud && !server;
}

/** The headers of a JSON request to an endpoint, for a server that is reached without an SDK. */
export async function headersOf({ credential, headers }: Endpoint): Promise<Record<string, string>> {
  const key = "apiKey" in credential ? credential.apiKey : (await credential.token()).token;
  return { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }), ...headers };
}

/** Which model works on a turn, and where. */
export interface ModelChoice {
  /** With the model's name, and its window where the server reports one. */
  settings: Settings;
  endpoint: Endpoint;
  warnings: string[];
  /** Set if Hearth picked the model: the sentence that tells the user so. */
  picked?: string;
  /** How the user can give this model a larger window, if there is a way. */
  toWiden?: string;
}

export interface AccessToken {
  token: string;
  expiresAt: number | null;
}

export interface Provider {
  /** One attempt, with no retries. It resolves only with a whole reply, and fails with a `ModelError`. */
  complete(request: ModelRequest, listener: ReplyListener): Promise<Reply>;
  /** Renews the request's cache for another `cacheTtl`, and asks for no reply. */
  warm?(request: ModelRequest, signal: AbortSignal): Promise<Counted>;
  /** The window of the settings' model, if the server says. A server that cannot be reached says nothing. */
  contextWindow?(settings: Settings, signal: AbortSignal): Promise<number | undefined>;
  listModels(signal: AbortSignal): Promise<string[]>;
}

/**
 * `transient` may pass if sent again. `malformed` is a reply whose tool input cannot be used. `invalid` is a request
 * that was refused for its content, `overflow` one refused for its size, and `policy` one refused by the provider's
 * rules of use. `absent` is a server on this machine that is not running. The rest need the user.
 */
export type FailureKind =
  "transient" | "absent" | "malformed" | "invalid" | "overflow" | "policy" | "auth" | "quota" | "fatal";

/** For a rejected key. Without the provider's name, `hearth login` may save the new key as Anthropic's. */
export function keyAdvice({ provider }: Pick<Endpoint, "provider">): string {
  return `Check the key, or run \`hearth login${provider === "anthropic" ? "" : ` ${provider}`}\`.`;
}

export class ModelError extends Error {
  /** The optional field of the request that the server objects to, if it names one. */
  refusedField?: string;
  /** What the user can do, where that is not the usual advice for this kind. */
  wayOut?: string;

  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly retryAfterMs?: number,
  ) {
    super(message);
  }
}
