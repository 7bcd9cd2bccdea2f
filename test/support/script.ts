// What a test says the model does, and what it sees of a request. Nothing here depends on a wire format.
import type { IncomingHttpHeaders } from "node:http";
import type { Usage } from "../../protocol/content/content.ts";

// biome-ignore lint/suspicious/noExplicitAny: tests reach into request bodies freely
export type Json = any;

export interface ScriptedCall {
  tool: string;
  input?: unknown;
  /** Streamed as it is, in place of `input`: for arguments that are cut short or are no JSON. */
  rawInput?: string;
  id?: string;
}

export interface ScriptedError {
  status?: number;
  type?: string;
  message?: string;
  headers?: Record<string, string>;
  /** More fields for the error object. */
  details?: Json;
  /** The whole body, for a server that has its own shape of error. */
  body?: Json;
}

export interface Reply {
  /** An array is one delta for each item. An empty array opens and closes a block with no delta. */
  thinking?: string | string[];
  text?: string | string[];
  /** A progress note, which Anthropic's wire sends as thinking right before the calls. */
  note?: string;
  calls?: ScriptedCall[];
  /** Anthropic's `container` and `usage.iterations`, in its own format. */
  container?: { id: string; expires_at: string };
  iterations?: Json[];
  /** Whole blocks in the wire's own format, such as a server tool's. They follow the thinking. */
  native?: Json[];
  /** By default `tool_use` if there are calls, and otherwise `end_turn`. Each wire translates Anthropic's words. */
  stop?: string;
  stopDetails?: Json;
  usage?: Partial<Usage>;
  /** The model that claims to have answered; by default the one asked for. */
  model?: string;
  /** An HTTP error in place of the stream. */
  error?: ScriptedError;
  /** An error inside a 200, after the content. */
  streamError?: ScriptedError;
  /** Ends the response cleanly, but early, after this many deltas. */
  cutAfter?: number;
  /** Destroys the socket after this many deltas. */
  resetAfter?: number;
  /** Falls silent after this many deltas: for good, or until `resume` settles. */
  hangAfter?: number;
  resume?: Promise<unknown>;
  /** The wait after each frame. */
  pauseMs?: number;
  /** With `pauseMs`, called as each delta is sent. */
  onDelta?(): void;
  /** Nothing is sent, not even headers, until this settles. */
  hold?: Promise<unknown>;
  /** The whole stream, in the wire's own format. */
  events?: Json[];
}

/** A string is short for `{ text }`. */
export type Responder = (request: ModelRequest) => Reply | string | Promise<Reply | string>;
export type Step = Reply | string | Responder;

export interface Conversation {
  model: string;
  apiKey: string | undefined;
  system: string;
  tools: string[];
  /** Every text that is not the model's own or a tool result, oldest first. */
  userTexts: string[];
  /** Every tool result, oldest first. */
  results: { id: string; ok: boolean; text: string }[];
  /** The results, and the text, that follow the model's last message. */
  lastResults: Conversation["results"];
  lastText: string;
}

export interface ModelRequest extends Conversation {
  /** The notices that tell the date and the folder's state. `userTexts` and `lastText` leave them out. */
  situations: string[];
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  /** Settles when the response has ended or the client has hung up. */
  closed: Promise<void>;
}

export interface Frame {
  text: string;
  /** It counts towards `cutAfter`, `resetAfter` and `hangAfter`. */
  isDelta: boolean;
}

/** One provider's API. Each server has its own instance, which may remember what it has sent. */
export interface Wire {
  path: string;
  contentType?: string;
  read(body: Json, headers: IncomingHttpHeaders): Conversation;
  /** Why the real API would answer 400, if it would. */
  referee(request: ModelRequest): string | undefined;
  stream(reply: Reply, request: ModelRequest): Frame[];
  errorBody(error: ScriptedError): Json;
}

/** A reply that is one tool call. */
export function call(tool: string, input: unknown = {}): Reply {
  return { calls: [{ tool, input }] };
}

/** For `hold` and `resume`. */
export function deferred(): { promise: Promise<void>; resolve: () => void } {
  let resolve = () => {};
  const promise = new Promise<void>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
