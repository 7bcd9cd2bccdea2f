import type { JSX } from "preact";
import type { UsageTotal } from "../../../protocol/content/cost.ts";
import { dollars } from "../../../protocol/content/money.ts";
import type { Client } from "../../core/client.ts";
import { totalRow } from "../../display/cost.ts";
import { Await, Empty, Notice, Tabs, useDraft, useLoad } from "../kit/index.ts";
import { DayChart, ShareChart } from "./charts.tsx";
import { daysOf, type Report, shortNames } from "./series.ts";
import "./usage.css";

const PERIODS = { "1": "Today", "7": "7 days", "30": "30 days", "90": "90 days", "365": "Year" };
const POLL_MS = 30_000;

async function loadReports(client: Client, days: number): Promise<Record<"day" | "project" | "model", Report>> {
  const [day, project, model] = await Promise.all([
    client.call("usage/report", { by: "day", days }),
    client.call("usage/report", { by: "project", days }),
    client.call("usage/report", { by: "model", days }),
  ]);
  return { day, project, model };
}

/** What all sessions have cost in a period, and what the cache saved. */
export function UsageView(): JSX.Element {
  const [chosen, choose] = useDraft("usage-period");
  const period = chosen in PERIODS ? (chosen as keyof typeof PERIODS) : "30";
  const days = Number(period);
  const loaded = useLoad((client) => loadReports(client, days), [days], POLL_MS);
  return (
    <div class="view usage">
      <div class="row wrap usage-head">
        <h1>Usage</h1>
        <Tabs label="Period" options={PERIODS} value={period} onChange={choose} />
      </div>
      <Await loaded={loaded}>
        {({ day, project, model }) =>
          day.total.requests === 0 ? (
            <Empty icon="chart" title="No requests in this period">
              What each request to a model costs is added up here, by day, project and model.
            </Empty>
          ) : (
            <div class="stack">
              <Totals total={day.total} days={days} />
              {day.total.cost.usd === null && (
                <Notice tone="warn">
                  Some prices are unknown, and the bars show only the rest. The setting <code>prices</code> gives one
                  for later requests.
                </Notice>
              )}
              {days > 1 && <DayChart days={daysOf(day, days)} />}
              <div class="usage-shares">
                <ShareChart
                  by="Project"
                  groups={project.groups}
                  names={shortNames(project.groups.map(({ key }) => key))}
                />
                <ShareChart by="Model" groups={model.groups} names={model.groups.map(({ key }) => key)} />
              </div>
            </div>
          )
        }
      </Await>
    </div>
  );
}

function Totals({ total, days }: { total: UsageTotal; days: number }): JSX.Element {
  const [, requests, input, output, cached, saved] = totalRow("", total);
  const { usd, knownUsd } = total.cost;
  const savedUsd = total.savedUsd ?? 0;
  const savedNote =
    savedUsd > 0
      ? `${Math.round((100 * savedUsd) / (savedUsd + knownUsd))}% off the price with no cache`
      : savedUsd < 0 && "Reads have not yet paid for the writes";
  const cost =
    usd !== null
      ? [dollars(usd), days > 1 && `${dollars(usd / days)} a day`]
      : knownUsd > 0
        ? [dollars(knownUsd), "+ unknown"]
        : ["unknown"];
  const tiles = [
    ["Cost", ...cost],
    ["Saved by the cache", saved, savedNote],
    ["Read from the cache", cached, "of the input tokens"],
    ["Requests", requests, `${input} tokens in, ${output} out`],
  ];
  return (
    <dl class="usage-totals">
      {tiles.map(([name, value, note]) => (
        <div key={name} class="card padded">
          <dt class="muted small">{name}</dt>
          <dd class="number usage-value">{value}</dd>
          {note && <dd class="muted small">{note}</dd>}
        </div>
      ))}
    </dl>
  );
}
