import { Anthropic } from "@anthropic-ai/sdk/client";
import { fetchFor } from "../http.ts";
import { type Endpoint, ModelError, type Provider } from "../provider.ts";
import { withoutFields } from "../without-fields.ts";
import type { MessagesClient } from "./client.ts";
import { toModelError } from "./failure.ts";
import { featuresOf, fitToModel } from "./features.ts";
import { countedOf, readReply } from "./reply.ts";
import { buildRequest } from "./request.ts";

const WARM_TIMEOUT_MS = 20_000;

export function anthropicProvider({ baseURL, credential, headers, env }: Endpoint): Provider {
  const client = new Anthropic({
    baseURL,
    ...("apiKey" in credential
      ? // The SDK sends the key as a bearer token; older gateways read only this header.
        { apiKey: credential.apiKey, defaultHeaders: { "x-api-key": credential.apiKey, ...headers } }
      : { credentials: credential.token, defaultHeaders: headers }),
    fetch: fetchFor(env),
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
  });
  return messagesProvider(client, baseURL);
}

/** The Messages API through any of Anthropic's clients. One for a cloud has no `models`. */
export function messagesProvider(client: MessagesClient, baseURL: string): Provider {
  return {
    async complete(request, { signal, onDelta, onCounted }) {
      const { firstByteSeconds, streamIdleSeconds } = request.settings;
      const limits = {
        timeout: Math.ceil(firstByteSeconds * 1000),
        streamIdleTimeout: Math.ceil(streamIdleSeconds * 1000),
      };
      try {
        const features = await featuresOf(client, request.settings, signal);
        return await readReply(
          await client.beta.messages.create(withoutFields(fitToModel(buildRequest(request), features), request.omit), {
            signal,
            ...limits,
          }),
          onDelta,
          onCounted,
        );
      } catch (error) {
        throw toModelError(error, baseURL);
      }
    },

    async warm(request, signal) {
      try {
        const features = await featuresOf(client, request.settings, signal);
        const body = { ...fitToModel(buildRequest(request), features), max_tokens: 0, stream: false as const };
        return countedOf(
          await client.beta.messages.create(withoutFields(body, request.omit), { signal, timeout: WARM_TIMEOUT_MS }),
        );
      } catch (error) {
        throw toModelError(error, baseURL);
      }
    },

    async contextWindow(settings, signal) {
      return (await featuresOf(client, settings, signal)).contextWindow;
    },

    async listModels(signal) {
      if (!client.models) {
        throw new ModelError("fatal", `${new URL(baseURL).host} has no list of models. Its console shows their names.`);
      }
      try {
        const page = await client.models.list({ limit: 1000 }, { signal });
        return page.data.map((model) => model.id);
      } catch (error) {
        throw toModelError(error, baseURL);
      }
    },
  };
}
