import type { CacheMiss, Cost, ServedRequest, UsageTotal } from "../../protocol/content/cost.ts";
import { dollars } from "../../protocol/content/money.ts";
import type { Result } from "../../protocol/methods/methods.ts";
import { columns } from "../../protocol/text.ts";
import { tokens, usageLine } from "./format.ts";
import { printableLine } from "./printable.ts";

export const MISS_REASONS: Record<CacheMiss, string> = {
  first: "nothing was cached yet",
  model: "the model changed",
  prefix: "the tools or the system prompt changed",
  compacted: "the conversation was compacted",
  pruned: "old tool results were left out",
  rewound: "the conversation was rewound",
  repaired: "earlier thinking or images were left out",
  expired: "the cache had expired",
  effort: "the effort changed",
  uncached: "the request is too short to cache, or the provider reports no cache",
  unknown: "Hearth knows of no change, so the provider may have dropped it",
};

export function costText({ usd, knownUsd }: Cost): string {
  if (usd !== null) return dollars(usd);
  return knownUsd > 0 ? `${dollars(knownUsd)} + unknown` : "cost unknown";
}

export function requestLine({ purpose, model, usage, cost, miss }: ServedRequest): string {
  return [
    `${purpose} by ${printableLine(model)}`,
    `${usageLine(usage)}${usage.estimated ? " (estimated)" : ""}`,
    costText(cost),
    ...(miss ? [`cache miss: ${MISS_REASONS[miss]}`] : []),
  ].join(" · ");
}

export function usageTable(by: string, { groups, total }: Pick<Result<"usage/report">, "groups" | "total">): string {
  const heading = [by.toUpperCase(), "REQUESTS", "IN", "OUT", "CACHED", "SAVED", "COST"];
  return columns([heading, ...groups.map((group) => totalRow(group.key, group.total)), totalRow("Total", total)]);
}

export function savedText({ savedUsd }: UsageTotal): string {
  return savedUsd === null ? "unknown" : dollars(savedUsd);
}

/** The name, then requests, tokens in and out, the share cached, what that saved, and the cost. */
export function totalRow(name: string, total: UsageTotal): string[] {
  const { requests, usage, hitRate, cost } = total;
  return [
    printableLine(name),
    String(requests),
    tokens(usage.input + usage.cacheRead + usage.cacheWrite),
    tokens(usage.output),
    hitRate === null ? "-" : `${(hitRate * 100).toFixed(1)}%`,
    savedText(total),
    costText(cost),
  ];
}
