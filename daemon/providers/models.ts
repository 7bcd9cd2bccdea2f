import type { PriceCalculation } from "@pydantic/genai-prices";
import type { Usage } from "../../protocol/content/content.ts";
import type { Cost, Price } from "../../protocol/content/cost.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { claudeName } from "./common/claude-name.ts";

/** What is known of a model. A field is absent when it is unknown. */
export interface ModelFacts {
  contextWindow?: number;
}

/** What a provider charges for in one request. */
export interface Billable {
  provider: string;
  model: string;
  usage: Usage;
  /** By the provider's own search tool. */
  searches?: number;
}

/** Models newer than the catalogue, and the common ones, which so never load it. Prices are Anthropic's own. */
const CURRENT_CLAUDE: readonly { name: RegExp; contextWindow: number; price?: Price }[] = [
  { name: /^claude-opus-5-[56]$/, contextWindow: 1e6, price: { input: 4, output: 20, cacheRead: 0.2 } },
  { name: /^claude-sonnet-5-[56]$/, contextWindow: 1e6, price: { input: 2, output: 10, cacheRead: 0.1 } },
  // No price was found for its cache reads.
  { name: /^claude-fable-5-2$/, contextWindow: 1e6, price: { input: 8, output: 40 } },
  // Its price rises with the request's size, which the catalogue knows.
  { name: /^claude-haiku-5-5$/, contextWindow: 1e6 },
];

const WRITE_MARKUP = { "5m": 1.25, "1h": 2 };
const SEARCH_USD = 0.01;
const NO_USAGE: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };

/** By the user's setting, else the rows above, else what the server reports, else the catalogue. */
export async function modelFacts(
  provider: string,
  model: string,
  settings: Settings,
  reportedWindow?: () => Promise<number | undefined> | undefined,
): Promise<ModelFacts> {
  const contextWindow =
    settings.contextWindow ??
    CURRENT_CLAUDE.find(({ name }) => name.test(claudeName(model)))?.contextWindow ??
    (await reportedWindow?.()) ??
    (await listedWindow(provider, model, settings));
  return { contextWindow };
}

/** A Claude model that the catalogue lacks under this provider or spelling has the window that it has at Anthropic. */
async function listedWindow(provider: string, model: string, settings: Settings): Promise<number | undefined> {
  const listed = (await fromCatalogue({ provider, model, usage: NO_USAGE }, settings))?.model.context_window;
  if (listed || !/claude/i.test(model)) return listed ?? undefined;
  const own = await fromCatalogue({ provider: "anthropic", model: claudeName(model), usage: NO_USAGE }, settings);
  return own?.model.context_window ?? undefined;
}

/** By the user's prices, else the rows above, else the catalogue. */
export async function priceOf(request: Billable, settings: Settings): Promise<Cost> {
  const { provider, model } = request;
  const prices = new Map(Object.entries(settings.prices ?? {}));
  const chosen = prices.get(`${provider}/${model}`) ?? prices.get(model);
  if (chosen) return atPrice({ cacheRead: chosen.input, ...chosen }, request, settings);

  const seller = settings.providers[provider]?.cloud ?? provider;
  // Bedrock charges more for an id that keeps a request in one area.
  const isListPrice =
    ["anthropic", "vertex", "foundry"].includes(seller) || (seller === "bedrock" && model.startsWith("global."));
  const own = isListPrice && CURRENT_CLAUDE.find(({ name }) => name.test(claudeName(model)))?.price;
  if (own) return atPrice(own, request, settings);

  const listed = await fromCatalogue({ ...request, provider: seller === "foundry" ? "azure" : seller }, settings);
  // The catalogue answers zero for a model that it lists without a price for tokens.
  const isPriced = listed && (listed.model_price.input_mtok !== undefined || model.endsWith(":free"));
  return isPriced ? { usd: listed.total_price, knownUsd: listed.total_price } : { usd: null, knownUsd: 0 };
}

function atPrice(price: Price, { usage, searches = 0 }: Billable, { cacheTtl }: Settings): Cost {
  const write = (cacheTtl === "1h" ? price.cacheWrite1h : price.cacheWrite) ?? price.input * WRITE_MARKUP[cacheTtl];
  const millionths =
    usage.input * price.input +
    usage.output * price.output +
    usage.cacheWrite * write +
    usage.cacheRead * (price.cacheRead ?? 0);
  const knownUsd = millionths / 1e6 + searches * SEARCH_USD;
  return { usd: usage.cacheRead > 0 && price.cacheRead === undefined ? null : knownUsd, knownUsd };
}

/** Uses the data that comes with the package, which goes to the network only if `updatePrices` is called. */
async function fromCatalogue(request: Billable, { cacheTtl }: Settings): Promise<PriceCalculation | null> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  const { input, output, cacheRead, cacheWrite } = request.usage;
  const counts = {
    input_tokens: input + cacheRead + cacheWrite,
    output_tokens: output,
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    cache_write_1h_tokens: cacheTtl === "1h" ? cacheWrite : 0,
    web_searches: request.searches ?? 0,
  };
  return calcPrice(counts, request.model, { providerId: request.provider });
}
