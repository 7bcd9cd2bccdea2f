import type { Anthropic } from "@anthropic-ai/sdk/client";
import type {
  BetaRawMessageStreamEvent,
  MessageCreateParamsStreaming,
} from "@anthropic-ai/sdk/resources/beta/messages/messages";

/** What Anthropic's own client and those for the clouds have in common. Most clouds cannot list or describe models. */
export interface MessagesClient {
  baseURL: string;
  beta: { messages: Pick<Anthropic["beta"]["messages"], "create">; models?: Anthropic["beta"]["models"] };
  models?: Anthropic["models"];
}

/** Times are in milliseconds. */
export interface StreamOptions {
  signal: AbortSignal;
  timeout: number;
  streamIdleTimeout: number;
}

/** One host of the Messages API. */
export interface MessagesHost {
  baseURL: string;
  /** Fails with the SDK's errors. */
  stream(body: MessageCreateParamsStreaming, options: StreamOptions): Promise<AsyncIterable<BetaRawMessageStreamEvent>>;
  /** For all other requests. */
  client(): Promise<MessagesClient>;
}

export function hostOf(client: MessagesClient): MessagesHost {
  return {
    baseURL: client.baseURL,
    stream: (body, options) => client.beta.messages.create(body, options),
    client: async () => client,
  };
}
