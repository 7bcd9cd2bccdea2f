import type { Anthropic } from "@anthropic-ai/sdk/client";

/** What Anthropic's own client and those for the clouds have in common. Most clouds cannot list or describe models. */
export interface MessagesClient {
  baseURL: string;
  beta: { messages: Pick<Anthropic["beta"]["messages"], "create">; models?: Anthropic["beta"]["models"] };
  models?: Anthropic["models"];
}
