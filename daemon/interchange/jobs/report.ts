import type { Fates, LogContent } from "../../../protocol/methods/logs.ts";
import { type Counts, count, newTally, type Tally } from "../common/conversation.ts";

const MOST_LISTED_LINES = 1000;
const FATES = ["carried", "leftOut", "unknown"] as const;

/** Adds up the tallies of one log or many. */
export class Report {
  private readonly sum = newTally();
  private readonly unreadable: LogContent["unreadable"] = [];

  add(path: string, tally: Tally): this {
    const { sum } = this;
    for (const key of ["prompts", "replies", "compactions", "unreadableCount"] as const) sum[key] += tally[key];
    for (const key of ["input", "output", "cacheRead", "cacheWrite"] as const) sum.tokens[key] += tally.tokens[key];
    for (const key of ["toolCalls", "toolFailures", "models"] as const) merge(sum[key], tally[key]);
    for (const fate of FATES) {
      merge(sum.records[fate], tally.records[fate]);
      merge(sum.fields[fate], tally.fields[fate]);
    }
    const room = MOST_LISTED_LINES - this.unreadable.length;
    this.unreadable.push(...tally.unreadable.slice(0, room).map((line) => ({ path, ...line })));
    return this;
  }

  get content(): LogContent {
    const {
      bridged: _bridged,
      abandoned: _abandoned,
      toolCalls,
      toolFailures,
      models,
      records,
      fields,
      ...totals
    } = this.sum;
    return {
      ...totals,
      toolCalls: Object.fromEntries(toolCalls),
      toolFailures: Object.fromEntries(toolFailures),
      models: Object.fromEntries(models),
      records: plain(records),
      fields: plain(fields),
      unreadable: this.unreadable,
    };
  }
}

function merge(sum: Counts, counts: Counts): void {
  for (const [name, times] of counts) count(sum, name, times);
}

function plain({ carried, leftOut, unknown }: Tally["records"]): Fates {
  return {
    carried: Object.fromEntries(carried),
    leftOut: Object.fromEntries(leftOut),
    unknown: Object.fromEntries(unknown),
  };
}
