import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import * as z from "zod";
import { JsonObject } from "../../../protocol/content/content.ts";
import { fetchFor } from "../common/http.ts";
import { connectionFailure } from "../common/http-failure.ts";
import { type Endpoint, headersOf, ModelError, type Provider } from "../common/provider.ts";
import { withRefusedField } from "../common/refused-fields.ts";
import { withoutFields } from "../common/without-fields.ts";
import { rootOf } from "../local/address.ts";
import { modelsAt } from "../local/inventory.ts";
import { profileFor } from "../openai/options.ts";
import { watchSilence } from "../openai/silence.ts";
import { replyFinisher } from "../openai/usage.ts";
import { failureOf, readReply, replyInError } from "./reply.ts";
import { buildRequest } from "./request.ts";

/** Ollama's own API, which unlike its OpenAI route takes a window and can be told never to cut a prompt. */
export function ollamaProvider(endpoint: Endpoint): Provider {
  const url = `${rootOf(endpoint.baseURL)}/api/chat`;
  const { host } = new URL(url);
  const finish = replyFinisher();
  return {
    async complete(request, listener) {
      const profile = profileFor(endpoint.profile, request.settings.model);
      const body = withoutFields(withExtras(buildRequest(request, profile), profile.extraBody), request.omit);
      const silence = watchSilence(fetchFor(endpoint.env, { mayRepeat: true }), request.settings);
      const signal = AbortSignal.any([listener.signal, silence.signal]);
      try {
        const headers = await headersOf(endpoint);
        const response = await silence.fetch(url, { method: "POST", headers, body: JSON.stringify(body), signal });
        if (!response.ok || !response.body) {
          const said = errorIn(await response.text());
          const lost = replyInError(said);
          if (lost) return finish(lost, request);
          throw failureOf(host, said, response.status);
        }
        const input = Readable.fromWeb(response.body);
        const reply = await readReply(createInterface({ input }), host, listener.onDelta).finally(() =>
          input.destroy(),
        );
        if (!reply) throw new ModelError("transient", "The reply broke off before its end.");
        return finish(reply, request);
      } catch (error) {
        if (silence.signal.aborted) throw new ModelError("transient", `${host} went silent for too long.`);
        if (error instanceof ModelError) throw withRefusedField(error, body);
        if (!(error instanceof z.ZodError || error instanceof SyntaxError)) throw connectionFailure(host, error);
        throw new ModelError("malformed", `${host} sent a reply that Hearth cannot read: ${error.message}`);
      } finally {
        silence.stop();
      }
    },

    async listModels(signal) {
      const models = await modelsAt(endpoint, "ollama", { signal });
      if (!models) throw new ModelError("fatal", `${host} is not Ollama.`);
      return models.map(({ name }) => name);
    },
  };
}

/** The user's `options` are added to Hearth's, so that setting one does not lose the window. */
function withExtras(body: object, extras: JsonObject = {}): object {
  const options = [body, extras].map((each) => z.object({ options: JsonObject }).safeParse(each).data?.options);
  return { ...body, ...extras, options: Object.assign({}, ...options) };
}

function errorIn(text: string): string {
  try {
    return z.object({ error: z.string() }).parse(JSON.parse(text)).error;
  } catch {
    return text;
  }
}
