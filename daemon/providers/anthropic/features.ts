import type { APIError } from "@anthropic-ai/sdk/core/error";
import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type { BetaModelInfo } from "@anthropic-ai/sdk/resources/beta/models";
import { Settings } from "../../../protocol/settings/settings.ts";
import { claudeName } from "../common/claude-name.ts";
import { kindOfStatus } from "../common/http-failure.ts";
import type { MessagesHost } from "./client.ts";

/** What a model takes. Anything else in a request gets a 400. */
export interface Features {
  adaptiveThinking: boolean;
  /** It writes its notes between calls as thinking, and can be asked for those alone. */
  progressNotes?: boolean;
  /** Lowest first. */
  efforts: readonly Settings["effort"][];
  maxTokens?: number;
  /** Only as the server reports it. */
  contextWindow?: number;
  /** It can sift search results with code, as the search tool expects unless it is told otherwise. */
  siftsSearch: boolean;
  /** The models that it can hand over to, if that is known. */
  fallbacks?: string[];
}

const EFFORTS = Settings.shape.effort.options;
const LOOKUP_MS = 10_000;
const FALLBACK_BETA = "server-side-fallback-2026-07-01";
const NOTES_BETA = "thinking-display-updates-2026-08-18";
const WRITES_NOTES = /^claude-((opus|sonnet)-5-[56]|fable-5(-[12])?|mythos-5-[12])$/;

const PLAIN: Features = { adaptiveThinking: false, efforts: [], siftsSearch: false };
const CURRENT: Features = { adaptiveThinking: true, efforts: EFFORTS, maxTokens: 128_000, siftsSearch: true };
const ROWS: [RegExp, Features][] = [
  [/^claude-(opus-5-[56]|sonnet-5-[56]|haiku-5-5|fable-5-2)$/, CURRENT],
  [/^claude-(haiku|sonnet)-4-5$/, { ...PLAIN, maxTokens: 64_000, fallbacks: [] }],
];
/** For what a server does not say of a model with no row. The first that fits counts. */
const ASSUMED: [RegExp, Features][] = [
  [/^claude-3-(haiku|sonnet|opus)$/, { ...PLAIN, maxTokens: 4096, fallbacks: [] }],
  [/^claude-3-5-/, { ...PLAIN, maxTokens: 8192, fallbacks: [] }],
  [/^claude-opus-4(-1)?$/, { ...PLAIN, maxTokens: 32_000, fallbacks: [] }],
  [/^claude-(3-7-sonnet|sonnet-4|opus-4-5)$/, { ...PLAIN, maxTokens: 64_000, fallbacks: [] }],
  [/^claude-(opus|sonnet)-4-6$/, { ...CURRENT, efforts: EFFORTS.filter((level) => level !== "xhigh"), fallbacks: [] }],
  [/claude/i, CURRENT],
];

/** By base URL and model. `null` records a server that does not say. */
const described = new Map<string, BetaModelInfo | null>();

/** The server is asked only about a model with no row, or to learn which fallbacks of a list it allows. */
export async function featuresOf(
  host: MessagesHost,
  { model, fallbacks }: Settings,
  signal: AbortSignal,
): Promise<Features> {
  const name = claudeName(model);
  const row = ROWS.find(([pattern]) => pattern.test(name))?.[1];
  const progressNotes = WRITES_NOTES.test(name);
  if (row && (row.fallbacks || !Array.isArray(fallbacks))) return { ...row, progressNotes };
  const assumed = row ?? ASSUMED.find(([pattern]) => pattern.test(name))?.[1] ?? PLAIN;
  const info = await describe(host, model, signal);
  const { thinking, effort, code_execution: sifting } = info?.capabilities ?? {};
  return {
    adaptiveThinking: thinking?.types?.adaptive?.supported ?? assumed.adaptiveThinking,
    progressNotes,
    efforts: effort ? EFFORTS.filter((level) => effort[level]?.supported) : assumed.efforts,
    maxTokens: info?.max_tokens ?? assumed.maxTokens,
    contextWindow: info?.max_input_tokens || undefined,
    siftsSearch: sifting?.supported ?? assumed.siftsSearch,
    fallbacks: info?.allowed_fallback_models ?? assumed.fallbacks,
  };
}

async function describe(host: MessagesHost, model: string, signal: AbortSignal): Promise<BetaModelInfo | null> {
  const key = `${host.baseURL} ${model}`;
  try {
    const models = described.has(key) ? undefined : (await host.client()).beta.models;
    if (models)
      described.set(key, await models.retrieve(model, { betas: [FALLBACK_BETA] }, { signal, timeout: LOOKUP_MS }));
  } catch (error) {
    // Many gateways have no such endpoint. Any other failure will show again in the request itself.
    const { status } = error as Partial<APIError>;
    if (status && kindOfStatus(status) === "fatal") described.set(key, null);
  }
  return described.get(key) ?? null;
}

/** Leaves out what the model does not take, and lowers what is more than it takes. */
export function fitToModel(request: MessageCreateParamsStreaming, features: Features): MessageCreateParamsStreaming {
  const { thinking, output_config: output, fallbacks, ...rest } = request;
  const wanted = output?.effort ? EFFORTS.indexOf(output.effort) : -1;
  const effort = features.efforts.findLast((level) => EFFORTS.indexOf(level) <= wanted);
  const chain = Array.isArray(fallbacks)
    ? fallbacks.filter(({ model }) => features.fallbacks?.includes(model) ?? true)
    : fallbacks;
  const handsOver = Boolean(chain?.length) && features.fallbacks?.length !== 0;
  const asksForNotes = features.adaptiveThinking && features.progressNotes;
  const betas = [...(handsOver ? [FALLBACK_BETA] : []), ...(asksForNotes ? [NOTES_BETA] : [])];
  return {
    ...rest,
    tools: request.tools?.map((tool) =>
      tool.type === "web_search_20260318" && !features.siftsSearch ? { ...tool, allowed_callers: ["direct"] } : tool,
    ),
    max_tokens: Math.min(request.max_tokens, features.maxTokens ?? request.max_tokens),
    ...(features.adaptiveThinking && {
      thinking: asksForNotes ? { type: "adaptive", display: "updates" } : thinking,
    }),
    ...(effort && { output_config: { ...output, effort } }),
    ...(handsOver && { fallbacks: chain }),
    ...(betas.length > 0 && { betas }),
  };
}
