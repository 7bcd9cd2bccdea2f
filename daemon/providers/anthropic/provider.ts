import { Anthropic } from "@anthropic-ai/sdk/client";
import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import { fetchFor } from "../common/http.ts";
import {
  type Endpoint,
  ModelError,
  type ModelRequest,
  type Provider,
  type Reply,
  type ReplyListener,
} from "../common/provider.ts";
import { withRefusedField } from "../common/refused-fields.ts";
import { withoutFields } from "../common/without-fields.ts";
import type { MessagesClient } from "./client.ts";
import { toModelError } from "./failure.ts";
import { featuresOf, fitToModel } from "./features.ts";
import { withKey } from "./key-header.ts";
import { readReply } from "./reply.ts";
import { buildRequest } from "./request.ts";
import { countedOf, withEstimate } from "./usage.ts";

const WARM_TIMEOUT_MS = 20_000;

/** A host that does not know the beta for progress notes names either the beta or the value that needs it. */
const NOTES_REFUSED = /thinking-display-updates|anthropic.beta|beta flag|thinking\S*\.display/i;

/** The base URLs and models, joined by a space, for which progress notes were refused. */
const withoutNotes = new Set<string>();

export function anthropicProvider({ baseURL, credential, headers, env }: Endpoint): Provider {
  const fetch = fetchFor(env, { mayRepeat: true });
  const client = new Anthropic({
    baseURL,
    ...("apiKey" in credential
      ? {
          // The SDK's own header is turned off. Given no key at all, it would look for one in the daemon's environment.
          apiKey: "unused",
          defaultHeaders: { authorization: null, ...headers },
          fetch: withKey(fetch, baseURL, credential.apiKey),
        }
      : { credentials: credential.token, defaultHeaders: headers, fetch }),
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
  });
  return messagesProvider(client, baseURL);
}

/** The Messages API through any of Anthropic's clients. One for a cloud has no `models`. */
export function messagesProvider(client: MessagesClient, baseURL: string): Provider {
  async function bodyOf(request: ModelRequest, signal: AbortSignal): Promise<MessageCreateParamsStreaming> {
    const { settings, omit } = request;
    const features = await featuresOf(client, settings, signal);
    const isRefused = withoutNotes.has(`${baseURL} ${settings.model}`) || omit?.includes("thinking.display");
    // A summary of the reasoning holds the notes too, but nothing tells them apart there.
    const progressNotes = features.progressNotes && !settings.showThinking && !isRefused;
    return withoutFields(fitToModel(buildRequest(request), { ...features, progressNotes }), omit);
  }

  async function complete(request: ModelRequest, listener: ReplyListener): Promise<Reply> {
    const { model, firstByteSeconds, streamIdleSeconds } = request.settings;
    const options = {
      signal: listener.signal,
      timeout: Math.ceil(firstByteSeconds * 1000),
      streamIdleTimeout: Math.ceil(streamIdleSeconds * 1000),
    };
    const body = await bodyOf(request, listener.signal);
    const hasNotes = body.thinking?.type === "adaptive" && body.thinking.display === "updates";
    try {
      const reply = await readReply(await client.beta.messages.create(body, options), listener, hasNotes);
      return withEstimate(reply, request);
    } catch (error) {
      const failure = toModelError(error, baseURL);
      if (!hasNotes || failure.kind !== "invalid" || !NOTES_REFUSED.test(failure.message)) {
        throw withRefusedField(failure, body, { needsLimit: true });
      }
      withoutNotes.add(`${baseURL} ${model}`);
      const reply = await complete(request, listener);
      const warning = `The notes that ${model} writes between calls show only with --thinking here. ${failure.message}`;
      return { ...reply, warnings: [warning, ...(reply.warnings ?? [])] };
    }
  }

  return {
    complete,

    async warm(request, signal) {
      try {
        const body = { ...(await bodyOf(request, signal)), max_tokens: 0, stream: false as const };
        return countedOf(await client.beta.messages.create(body, { signal, timeout: WARM_TIMEOUT_MS }));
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
