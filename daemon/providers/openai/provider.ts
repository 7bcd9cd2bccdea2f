import type { OpenAI } from "openai/client";
import type { ProviderProfile } from "../../../protocol/settings/provider-profile.ts";
import { type Fetch, fetchFor } from "../common/http.ts";
import { type Endpoint, ModelError, type ModelRequest, type Provider, type ReplyListener } from "../common/provider.ts";
import { withRefusedField } from "../common/refused-fields.ts";
import { withoutFields } from "../common/without-fields.ts";
import { Client } from "./client.ts";
import { errorInStream, toModelError } from "./failure.ts";
import { profileFor } from "./options.ts";
import { watchSilence } from "./silence.ts";
import { replyFinisher, type StreamedReply } from "./usage.ts";

/** What differs between chat completions and Responses. */
export interface Format {
  path: string;
  buildRequest(request: ModelRequest, profile: ProviderProfile): object;
  /** Resolves with nothing if the stream ends before the reply does. */
  readReply(
    events: AsyncIterable<unknown>,
    onDelta: ReplyListener["onDelta"],
    profile: ProviderProfile,
  ): Promise<StreamedReply | undefined>;
}

/** Makes the SDK's client for one request, which must go through `fetch`. */
export type MakeClient = (endpoint: Endpoint, fetch: Fetch) => OpenAI;

const usualClient: MakeClient = (endpoint, fetch) => new Client(endpoint, fetch);

export function openAiProvider(endpoint: Endpoint, format: Format, makeClient = usualClient): Provider {
  const { host } = new URL(endpoint.baseURL);
  const fetch = fetchFor(endpoint.env, { mayRepeat: true });
  const finish = replyFinisher();

  async function stream(request: ModelRequest, listener: ReplyListener): Promise<StreamedReply> {
    const profile = profileFor(endpoint.profile, request.settings.model);
    const body = withoutFields({ ...format.buildRequest(request, profile), ...profile.extraBody }, request.omit);
    const silence = watchSilence(fetch, request.settings);
    const signal = AbortSignal.any([listener.signal, silence.signal]);
    try {
      const { data, response } = await makeClient(endpoint, silence.fetch)
        .post<AsyncIterable<unknown>>(format.path, { body, stream: true, signal })
        .withResponse();
      await requireStream(response, host);
      const reply = await format.readReply(data, listener.onDelta, profile);
      if (!reply) throw new ModelError("transient", "The reply broke off before its end.");
      return reply;
    } catch (error) {
      if (silence.signal.aborted) throw new ModelError("transient", `${host} went silent for too long.`);
      throw withRefusedField(toModelError(error, host), body);
    } finally {
      silence.stop();
    }
  }

  return {
    async complete(request, listener) {
      return finish(await stream(request, listener), request);
    },

    async listModels(signal) {
      try {
        const page = await makeClient(endpoint, fetch).models.list({ signal });
        // Gemini lists `models/NAME` and takes `NAME`.
        return page.data.map((model) => model.id.replace(/^models\//, ""));
      } catch (error) {
        throw toModelError(error, host);
      }
    },
  };
}

/** A page or a JSON document would read as a stream with no events, and be asked for again in vain. */
async function requireStream(response: Response, host: string): Promise<void> {
  const type = /^(text\/html|application\/json)/.exec(response.headers.get("content-type") ?? "")?.[0];
  if (!type) return;
  const text = await response.text();
  const body = type === "application/json" ? JSON.parse(text) : undefined;
  if ([body].flat()[0]?.error) throw errorInStream(body);
  const advice = "Check the base URL, which usually ends in /v1.";
  throw new ModelError("fatal", `${host} answered with ${type}, not with a stream. ${advice}`);
}
