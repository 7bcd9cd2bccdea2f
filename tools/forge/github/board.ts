import type { Page } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";

/** The first `limit` items. REST gives no total, so `count` asks GraphQL if there are more, and may fail. */
export async function firstOf<Item>(
  pages: AsyncIterable<(Item | undefined)[]>,
  limit: number,
  count: () => Promise<number>,
): Promise<Page<Item>> {
  const items: Item[] = [];
  for await (const page of pages) {
    items.push(...page.filter((item) => item !== undefined));
    if (items.length <= limit) continue;
    const total = await count().catch(nothingIf("token", "forbidden", "rateLimit", "unsure"));
    return { items: items.slice(0, limit), total: total && total > limit ? total : undefined };
  }
  return { items, total: items.length };
}
