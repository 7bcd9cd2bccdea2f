import * as z from "zod";
import { Usage } from "./content.ts";

const perMillion = z.number().min(0);

/** US dollars for a million tokens. */
export const Price = z
  .strictObject({
    input: perMillion,
    output: perMillion,
    cacheRead: perMillion.optional(),
    cacheWrite: perMillion.optional(),
    cacheWrite1h: perMillion.optional(),
  })
  .meta({ id: "Price" });
export type Price = z.infer<typeof Price>;

export const Cost = z
  .object({
    usd: z.number().nullable().describe("Null if the price of any part is unknown."),
    knownUsd: z.number().describe("The parts whose price is known. Budgets count this."),
  })
  .meta({ id: "Cost" });
export type Cost = z.infer<typeof Cost>;

export const CacheMiss = z
  .enum([
    "first",
    "model",
    "prefix",
    "compacted",
    "pruned",
    "rewound",
    "repaired",
    "expired",
    "effort",
    "uncached",
    "unknown",
  ])
  .meta({ id: "CacheMiss" });
export type CacheMiss = z.infer<typeof CacheMiss>;

/** One line of the ledger. */
export const ServedRequest = z.object({
  requestId: z.string(),
  purpose: z.enum(["reply", "summary", "warm"]),
  provider: z.string(),
  model: z.string().describe("The one that served it."),
  prefixHash: z.string(),
  usage: Usage,
  cost: Cost,
  savedUsd: z.number().optional().describe("Against the same request with no cache. Writing the cache is negative."),
  expiresAt: z.number().optional().describe("When the cache lapses, if the provider promises a time."),
  miss: CacheMiss.optional().describe("Why it read nothing from the cache, or less than the last request left there."),
});
export type ServedRequest = z.infer<typeof ServedRequest>;

export const UsageTotal = z
  .object({
    requests: z.int(),
    usage: Usage,
    cost: Cost,
    hitRate: z.number().nullable().describe("The share of input tokens read from the cache, keep-warm aside."),
    savedUsd: z.number().nullable().describe("By the cache, over the requests whose price is known."),
  })
  .meta({ id: "UsageTotal" });
export type UsageTotal = z.infer<typeof UsageTotal>;

export const UsageGrouping = z.enum(["day", "project", "model"]);
export type UsageGrouping = z.infer<typeof UsageGrouping>;
