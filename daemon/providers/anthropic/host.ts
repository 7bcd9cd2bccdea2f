import type { Endpoint } from "../common/provider.ts";
import { type Send, senderFor } from "../common/send.ts";
import { hostOf, type MessagesClient, type MessagesHost } from "./client.ts";
import { withKey } from "./key-header.ts";
import { streamOver } from "./stream.ts";

/** Anthropic's own API, or a gateway to it. The SDK is loaded only when there is need of it. */
export function anthropicHost(endpoint: Endpoint): MessagesHost {
  const { baseURL, credential, headers, env } = endpoint;
  const plain = senderFor(env, { mayRepeat: true });
  const send = "apiKey" in credential ? withKey(plain, baseURL, credential.apiKey) : plain;
  let made: Promise<MessagesClient> | undefined;
  const client = (): Promise<MessagesClient> => {
    made ??= sdkClient(endpoint, send);
    return made;
  };
  if ("apiKey" in credential) return { baseURL, client, stream: streamOver(send, baseURL, headers) };
  // The SDK renews a token, and adds the headers that go with one.
  return { baseURL, client, stream: async (body, options) => hostOf(await client()).stream(body, options) };
}

async function sdkClient({ baseURL, credential, headers }: Endpoint, send: Send): Promise<MessagesClient> {
  const [{ Anthropic }, { fetchOver }] = await Promise.all([
    import("@anthropic-ai/sdk/client"),
    import("../common/http.ts"),
  ]);
  return new Anthropic({
    baseURL,
    ...("apiKey" in credential
      ? // The SDK's own header is turned off. Given no key at all, it would look for one in the daemon's environment.
        { apiKey: "unused", defaultHeaders: { authorization: null, ...headers } }
      : { credentials: credential.token, defaultHeaders: headers }),
    fetch: fetchOver(send),
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
  });
}
