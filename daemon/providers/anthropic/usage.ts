import type {
  BetaFallbackBlock,
  BetaIterationsUsage,
  BetaMessage,
  BetaUsage,
} from "@anthropic-ai/sdk/resources/beta/messages/messages";
import type { Usage } from "../../../protocol/content/content.ts";
import { claudeName } from "../common/claude-name.ts";
import type { Counted, ModelRequest, Reply } from "../common/provider.ts";
import { estimateTokens, messageTokens } from "../common/tokens.ts";

type Iteration = BetaIterationsUsage[number];
type Counts = Pick<BetaUsage, `${"input" | "output" | "cache_read_input" | "cache_creation_input"}_tokens`>;

/** A refusal that comes before any output is charged for only in these categories. */
const BILLED_REFUSALS = new Set<unknown>(["bio", "frontier_llm", "reasoning_extraction"]);

/** The message's own totals, which cover only the model that answered. */
export function countedOf({ model, usage, stop_details: details }: BetaMessage): Counted {
  const counts = sum(usage ? [usage] : []);
  return {
    model,
    searches: usage?.server_tool_use?.web_search_requests || undefined,
    usage: details?.type === "refusal" && !isBilled(counts, details.category) ? sum([]) : counts,
  };
}

/** Some servers count nothing. A refusal may really be free. */
export function withEstimate(reply: Reply, request: ModelRequest): Reply {
  if (reply.stop === "refusal" || Object.values(reply.usage).some(Boolean)) return reply;
  const output = messageTokens([{ role: "assistant", blocks: reply.blocks }]);
  return { ...reply, usage: { ...reply.usage, input: estimateTokens(request), output, estimated: true } };
}

/** What `usage.iterations` adds to the totals of the model that `served` the reply. */
export function readIterations(
  { usage }: BetaMessage,
  served: string,
  handOvers: BetaFallbackBlock[],
): Pick<Reply, "alsoBilled" | "contextTokens"> {
  const iterations = usage?.iterations ?? [];
  const passes = iterations.filter(isPass);
  const declined = handOvers.flatMap(({ from, trigger }, index): Counted[] => {
    // A pass that names no model is by the one that was asked first.
    const own = passes.filter(({ type, model }) =>
      model ? claudeName(model) === claudeName(from.model) : index === 0 && type === "message",
    );
    const counts = sum(own);
    return own.length > 0 && isBilled(counts, trigger?.category) ? [{ model: from.model, usage: counts }] : [];
  });
  const asides = iterations
    .filter((iteration) => !isPass(iteration))
    .map((aside): Counted => ({ model: ("model" in aside && aside.model) || served, usage: sum([aside]) }));
  const { input, cacheRead, cacheWrite, output } = sum(passes.slice(-1));
  return { alsoBilled: [...declined, ...asides], contextTokens: input + cacheRead + cacheWrite + output || undefined };
}

/** A pass reads the whole conversation, which the server's compaction or an advisor does not stand for. */
function isPass(iteration: Iteration): iteration is Extract<Iteration, { type: "message" | "fallback_message" }> {
  return iteration.type === "message" || iteration.type === "fallback_message";
}

function isBilled(refused: Usage, category: string | null | undefined): boolean {
  return refused.output > 0 || BILLED_REFUSALS.has(category);
}

function sum(all: Counts[]): Usage {
  const total = (name: keyof Counts): number => all.reduce((tokens, counts) => tokens + (counts[name] ?? 0), 0);
  return {
    input: total("input_tokens"),
    output: total("output_tokens"),
    cacheRead: total("cache_read_input_tokens"),
    cacheWrite: total("cache_creation_input_tokens"),
  };
}
