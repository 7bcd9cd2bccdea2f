import type { ModelError } from "./provider.ts";
import { withoutFields } from "./without-fields.ts";

interface OptionalField {
  /** How a server names the field in an error. */
  named: RegExp;
  /** What goes with it, where that is more than the field itself. */
  alsoOmits?: string[];
}

/** A common word counts only where it is quoted, leads the message, or follows a word such as "parameter". */
function word(name: string): RegExp {
  return new RegExp(`(["'\`]|(parameter|field|argument|supplied|support):? )${name}\\b|: ${name}([.:]| is)`, "i");
}

/** The fields that a request can do without, by their dotted paths. Of two that are named, the earlier goes first. */
const OPTIONAL_FIELDS: Record<string, OptionalField> = {
  "tools.eager_input_streaming": { named: /eager_input_streaming/ },
  "reasoning.summary": { named: /reasoning[. ]summar/ },
  include: { named: /encrypted[_ ]content.* not supported|["'`]include\b/i },
  reasoning: { named: new RegExp(`reasoning\\.effort|${word("reasoning").source}`, "i"), alsoOmits: ["include"] },
  reasoning_effort: { named: /reasoning_?effort/i },
  "thinking.display": { named: /thinking\.(\w+\.)?display/ },
  thinking: { named: new RegExp(`adaptive thinking|${word("thinking").source}`, "i") },
  think: { named: /support thinking|think value/ },
  output_config: { named: /output_config|\beffort\b/ },
  fallbacks: { named: word("fallbacks") },
  betas: { named: /anthropic[-_]beta|beta flag/, alsoOmits: ["fallbacks", "thinking.display"] },
  cache_control: { named: /cache_control/, alsoOmits: ["system.cache_control", "messages.content.cache_control"] },
  prompt_cache_key: { named: /prompt_cache_key/ },
  stream_options: { named: /stream_options|include_usage/ },
  temperature: { named: /temperature/ },
  store: { named: word("store") },
  "messages.reasoning_content": { named: /reasoning_content/ },
  "messages.reasoning_details": { named: /reasoning_details/ },
  "messages.tool_calls.extra_content": { named: /extra_content/ },
  "input.phase": { named: /\.phase\b/ },
};

/** Anthropic's format demands its limit, so only these wires can do without one. */
const OUTPUT_LIMITS = ["max_tokens", "max_completion_tokens", "max_output_tokens"];

const REFUSAL =
  /unsupported|not support|unknown|unrecogni[sz]ed|unexpected|not (permitted|allowed|available)|extra (input|field)|additional propert|must be (verified|less|at most|between|<)|too large|invalid beta|does not match any/i;
/** A reply limit counts against the tokens that an account may use in a minute, before any of it is written. */
const OVER_RATE = /request too large.*per min/i;

export function pathsOf(field: string): string[] {
  return [field, ...(OPTIONAL_FIELDS[field]?.alsoOmits ?? [])];
}

/** Marks the error with the field of `body` that the server objects to, if it names one that can be left out. */
export function withRefusedField(error: ModelError, body: object, { needsLimit = false } = {}): ModelError {
  const isOverRate = error.kind === "overflow" && OVER_RATE.test(error.message);
  if (!isOverRate && (error.kind !== "invalid" || !REFUSAL.test(error.message))) return error;
  const limits = needsLimit ? [] : OUTPUT_LIMITS.filter((field) => isOverRate || error.message.includes(field));
  const others = Object.keys(OPTIONAL_FIELDS).filter((field) => OPTIONAL_FIELDS[field]?.named.test(error.message));
  const whole = JSON.stringify(body);
  const isSent = (field: string): boolean => JSON.stringify(withoutFields(body, pathsOf(field))) !== whole;
  error.refusedField = [...(isOverRate ? [] : others), ...limits].find(isSent);
  return error;
}
