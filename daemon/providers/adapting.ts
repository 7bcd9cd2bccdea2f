import { ModelError, type ModelRequest, type Provider } from "./common/provider.ts";
import { pathsOf } from "./common/refused-fields.ts";

/** The fields that one server has refused, by model. */
export interface RefusedFields {
  of(model: string): string[];
  add(model: string, field: string): void;
}

/** OpenRouter has no field for this figure. */
const AFFORDABLE = /can only afford (\d+)/;
const SHORTEST_USEFUL_REPLY = 1000;

/**
 * Sends a request again without a field that the server names and refuses, or with a limit that the account can pay
 * for. A field is remembered only once a request has passed without it.
 */
export function adapting(provider: Provider, refused: RefusedFields): Provider {
  let affordable: number | undefined;
  const adapted = (request: ModelRequest, more: string[] = []): ModelRequest => {
    const omit = [...refused.of(request.settings.model), ...more].flatMap(pathsOf);
    return { ...request, omit, affordable };
  };
  const { warm } = provider;
  return {
    ...provider,
    warm: warm && ((request, signal) => warm(adapted(request), signal)),
    async complete(request, listener) {
      const { model } = request.settings;
      const dropped: string[] = [];
      const warnings: string[] = [];
      for (let hasLowered = false; ; ) {
        try {
          const reply = await provider.complete(adapted(request, dropped), listener);
          for (const field of dropped) refused.add(model, field);
          return { ...reply, warnings: [...warnings, ...(reply.warnings ?? [])] };
        } catch (error) {
          if (!(error instanceof ModelError)) throw error;
          const paidFor = error.kind === "quota" ? Number(AFFORDABLE.exec(error.message)?.[1]) : 0;
          if (error.refusedField && !dropped.includes(error.refusedField)) {
            dropped.push(error.refusedField);
            warnings.push(`Requests for ${model} now leave out ${error.refusedField}. ${error.message}`);
          } else if (paidFor >= SHORTEST_USEFUL_REPLY && !hasLowered) {
            hasLowered = true;
            affordable = paidFor;
            warnings.push(`The balance is low, so a reply may take only ${paidFor} tokens. ${error.message}`);
          } else throw error;
          listener.onWithdraw?.();
        }
      }
    },
  };
}
