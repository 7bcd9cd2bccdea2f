import { unlessAborted } from "../../../tools/unless-aborted.ts";
import { ModelError, type Provider } from "../common/provider.ts";
import { hideSecrets } from "./chains/hide-secrets.ts";
import type { Cloud } from "./cloud.ts";

/** Each request gets a client of its own, with the credentials that hold at that moment. */
export function cloudProvider(cloud: Cloud): Provider {
  async function ask<Answer>(
    model: string | undefined,
    signal: AbortSignal,
    send: (provider: Provider) => Promise<Answer>,
  ): Promise<Answer> {
    // A look-up may be shared with other turns, so a cancel stops the wait for it and not the look-up.
    const { provider, secrets } = await unlessAborted(cloud.open(model), signal);
    try {
      return await send(provider);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      // AWS answers a wrong signature with the whole request, session token and all.
      error.message = hideSecrets(error.message, secrets);
      if (error.kind === "auth") {
        error.wayOut = cloud.advice;
        cloud.forget?.();
      }
      throw error;
    }
  }

  const warm: Provider["warm"] = (request, signal) =>
    ask(request.settings.model, signal, (provider) => {
      if (!provider.warm) throw new ModelError("fatal", "This cloud's cache cannot be kept warm.");
      return provider.warm(request, signal);
    });
  return {
    complete: (request, listener) =>
      ask(request.settings.model, listener.signal, (provider) => provider.complete(request, listener)),
    warm: cloud.profile.wire === "anthropic" ? warm : undefined,
    listModels: (signal) => ask(undefined, signal, (provider) => provider.listModels(signal)),
  };
}
