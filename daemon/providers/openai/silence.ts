import type { Settings } from "../../../protocol/settings/settings.ts";
import type { Fetch } from "../common/http.ts";

export interface SilenceWatch {
  fetch: Fetch;
  /** Aborts when the server has been silent for too long. */
  signal: AbortSignal;
  stop(): void;
}

/**
 * Times one request, since this SDK has no limit for an idle stream. Any byte of the body is a sign of life, a comment
 * too. Headers are not: a local server may send them and then read the prompt for minutes.
 */
export function watchSilence(fetch: Fetch, { firstByteSeconds, streamIdleSeconds }: Settings): SilenceWatch {
  const silent = new AbortController();
  const allow = (seconds: number) => setTimeout(() => silent.abort(), seconds * 1000).unref();
  let timer = allow(firstByteSeconds);
  const watcher = new TransformStream({
    transform(bytes, stream) {
      clearTimeout(timer);
      timer = allow(streamIdleSeconds);
      stream.enqueue(bytes);
    },
  });
  return {
    async fetch(url, init) {
      const response = await fetch(url, init);
      return new Response(response.body?.pipeThrough(watcher), response);
    },
    signal: silent.signal,
    stop: () => clearTimeout(timer),
  };
}
