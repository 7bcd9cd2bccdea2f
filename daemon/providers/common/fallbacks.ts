import type { Provider } from "./provider.ts";

export function handOverNotice(from: string, to: string, reason: string | null | undefined): string {
  return `${from} refused${reason ? ` (${reason})` : ""}, so ${to} went on.`;
}

/** After a refusal, asks the next model of the `fallbacks` list. It is for servers that cannot hand over by themselves. */
export function withFallbacks(provider: Provider): Provider {
  return {
    listModels: (signal) => provider.listModels(signal),
    async complete(request, listener) {
      const { settings } = request;
      const notices: string[] = [];
      let reply = await provider.complete(request, listener);
      for (const model of Array.isArray(settings.fallbacks) ? settings.fallbacks : []) {
        if (reply.stop !== "refusal") break;
        if (model === settings.model) continue;
        notices.push(handOverNotice(reply.model, model, reply.refusal));
        listener.onWithdraw?.();
        reply = await provider.complete({ ...request, settings: { ...settings, model } }, listener);
      }
      return { ...reply, warnings: [...notices, ...(reply.warnings ?? [])] };
    },
  };
}
