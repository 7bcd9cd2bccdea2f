import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/beta/messages/messages";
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
import type { MessagesHost } from "./client.ts";
import { featuresOf, fitToModel } from "./features.ts";
import { anthropicHost } from "./host.ts";
import { readReply } from "./reply.ts";
import { buildRequest } from "./request.ts";
import { countedOf, withEstimate } from "./usage.ts";

const WARM_TIMEOUT_MS = 20_000;

/** A host that does not know the beta for progress notes names either the beta or the value that needs it. */
const NOTES_REFUSED = /thinking-display-updates|anthropic.beta|beta flag|thinking\S*\.display/i;

/** The base URLs and models, joined by a space, for which progress notes were refused. */
const withoutNotes = new Set<string>();

export function anthropicProvider(endpoint: Endpoint): Provider {
  return messagesProvider(anthropicHost(endpoint));
}

/** The Messages API at any host. The client of a cloud has no `models`. */
export function messagesProvider(host: MessagesHost): Provider {
  const { baseURL } = host;
  const failureOf = async (error: unknown): Promise<ModelError> =>
    (await import("./failure.ts")).toModelError(error, baseURL);

  async function bodyOf(request: ModelRequest, signal: AbortSignal): Promise<MessageCreateParamsStreaming> {
    const { settings, omit } = request;
    const features = await featuresOf(host, settings, signal);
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
      const reply = await readReply(await host.stream(body, options), listener, hasNotes);
      return withEstimate(reply, request);
    } catch (error) {
      const failure = await failureOf(error);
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
        const client = await host.client();
        return countedOf(await client.beta.messages.create(body, { signal, timeout: WARM_TIMEOUT_MS }));
      } catch (error) {
        throw await failureOf(error);
      }
    },

    async contextWindow(settings, signal) {
      return (await featuresOf(host, settings, signal)).contextWindow;
    },

    async listModels(signal) {
      const client = await host.client();
      if (!client.models) {
        throw new ModelError("fatal", `${new URL(baseURL).host} has no list of models. Its console shows their names.`);
      }
      try {
        const page = await client.models.list({ limit: 1000 }, { signal });
        return page.data.map((model) => model.id);
      } catch (error) {
        throw await failureOf(error);
      }
    },
  };
}
