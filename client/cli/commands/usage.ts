import { columns } from "../../../protocol/text.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { countFlag } from "../../args/count-flag.ts";
import { costText, MISS_REASONS, usageTable } from "../../display/cost.ts";
import { tokens } from "../../display/format.ts";
import { printableLine } from "../../display/printable.ts";
import type { Result } from "../../sdk/index.ts";
import { note, print, printJson } from "../io/output.ts";

type Request = NonNullable<Result<"usage/report">["requests"]>[number];

const GROUPINGS = ["day", "project", "model"] as const;

export const command = defineCommand({
  usage: "hearth usage [FLAGS]",
  details:
    "CACHED is the share of input read from the prompt cache, and SAVED what that saved after paying for writes.",
  example: "hearth usage --by model --days 7",
  flags: {
    by: { value: "WHAT", about: "Group by day (the default), project or model" },
    days: { value: "N", about: "The last N days, today included (default 30)" },
    session: { short: "s", value: "ID", about: "One session, with each request and the cause of each cache miss" },
    json: { about: "Print the report as JSON" },
  },
  words: [0, 0],
  async run(_words, flags) {
    const by = GROUPINGS.find((grouping) => grouping === (flags.by ?? "day"));
    if (!by) throw new UsageError("--by must be day, project or model.");
    const filter = { by, days: countFlag("days", flags.days), sessionId: flags.session };
    const report = await withHearth((hearth) => hearth.call("usage/report", filter));
    if (flags.json) printJson(report);
    else if (report.total.requests > 0) printReport(by, report);
    else note(report.since > 0 ? `No requests since ${localTime(report.since).slice(0, 10)}.` : "No requests yet.");
    return EXIT.done;
  },
});

function printReport(by: string, { requests, groups, total }: Result<"usage/report">): void {
  if (requests) {
    if (requests.length < total.requests) note(`These are the last ${requests.length} requests; the totals count all.`);
    const heading = ["TIME", "FOR", "MODEL", "NEW", "READ", "WRITTEN", "OUT", "COST", "CACHE MISS"];
    print(`${columns([heading, ...requests.map(requestRow)])}\n`);
  }
  print(usageTable(by, { groups, total }));
  if (total.cost.usd === null) note("Some prices are unknown. The setting `prices` gives one for later requests.");
}

function requestRow({ at, purpose, model, usage, cost, miss }: Request): string[] {
  return [
    localTime(at),
    usage.estimated ? `${purpose} (estimated)` : purpose,
    printableLine(model),
    ...[usage.input, usage.cacheRead, usage.cacheWrite, usage.output].map(tokens),
    costText(cost),
    miss ? MISS_REASONS[miss] : "",
  ];
}

function localTime(at: number): string {
  const shifted = new Date(at - new Date(at).getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace("T", " ");
}
