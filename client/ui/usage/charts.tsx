import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { UsageTotal } from "../../../protocol/content/cost.ts";
import { dollars } from "../../../protocol/content/money.ts";
import { plural } from "../../../protocol/text.ts";
import { costText, savedText, totalRow } from "../../display/cost.ts";
import { printableLine } from "../../display/printable.ts";
import { type Day, dayName, type Report, ticksUpTo } from "./series.ts";

const COLUMNS = ["Requests", "In", "Out", "Cached", "Saved", "Cost"];
const MOST_DATES = 4;
/** The height of the mark for an unknown price, in hundredths of the plot. It stands for no amount. */
const UNKNOWN_MARK = 4;

const percent = (share: number): string => `${share}%`;

/** Cost as columns, with what the cache saved on top of each. The table under it has the same figures. */
export function DayChart({ days }: { days: Day[] }): JSX.Element {
  const [pointed, setPointed] = useState<Day>();
  const spent = ({ total }: Day): number => total?.cost.knownUsd ?? 0;
  const saved = ({ total }: Day): number => Math.max(0, total?.savedUsd ?? 0);
  const isUnknown = ({ total }: Day): boolean => total?.cost.usd === null;
  const ticks = ticksUpTo(Math.max(...days.map((day) => spent(day) + saved(day))));
  const height = (usd: number): number => (usd / (ticks.at(-1) || 1)) * 100;
  const slot = 100 / days.length;
  const width = Math.min(slot * 0.68, 7);
  const datesEvery = Math.ceil(days.length / MOST_DATES);
  const used = days.flatMap(({ key, total }) => (total ? { name: dayName(key), total } : []));
  const dearest = days.reduce((most, day) => (spent(day) > spent(most) ? day : most));
  const summary = [
    `Cost by day, with requests on ${used.length} of ${plural(days.length, "day")}.`,
    spent(dearest) > 0 && `The most was ${dollars(spent(dearest))}, on ${dayName(dearest.key)}.`,
  ];
  return (
    <section class="card padded stack" aria-label="By day">
      <div class="row wrap usage-head">
        <h2>By day</h2>
        <ul class="row wrap small muted chart-legend" aria-hidden="true">
          <li class="key-spent">Cost</li>
          <li class="key-saved">Saved by the cache</li>
          {days.some(isUnknown) && <li class="key-unknown">Price unknown</li>}
        </ul>
      </div>
      <div class="chart">
        <svg
          role="img"
          aria-label={summary.filter(Boolean).join(" ")}
          onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointed(undefined)}
        >
          {ticks.map((usd) => (
            <g key={usd}>
              <line x2="100%" y1={percent(100 - height(usd))} y2={percent(100 - height(usd))} />
              <text x={-8} y={percent(100 - height(usd))} dy={4} text-anchor="end">
                {dollars(usd).replace(/\.00$/, "")}
              </text>
            </g>
          ))}
          {days.map((day, index) => {
            const middle = (index + 0.5) * slot;
            const bar = (kind: string, from: number, size: number): JSX.Element | false =>
              size > 0 && (
                <rect
                  class={kind}
                  x={percent(middle - width / 2)}
                  width={percent(width)}
                  y={percent(100 - from - size)}
                  height={percent(size)}
                />
              );
            return (
              <g key={day.key} onPointerEnter={() => setPointed(day)}>
                <rect
                  class={day.key === pointed?.key ? "slot is-pointed" : "slot"}
                  x={percent(index * slot)}
                  width={percent(slot)}
                  height="100%"
                />
                {bar("bar-spent", 0, height(spent(day)))}
                {bar("bar-saved", height(spent(day)), height(saved(day)))}
                {bar("bar-unknown", height(spent(day) + saved(day)), isUnknown(day) ? UNKNOWN_MARK : 0)}
                {(days.length - 1 - index) % datesEvery === 0 && (
                  <text x={percent(middle)} y="100%" dy={18} text-anchor="middle">
                    {dayName(day.key)}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      </div>
      <p class="small muted chart-reading" aria-hidden="true">
        {reading(days.find(({ key }) => key === pointed?.key) ?? days.findLast(({ total }) => total) ?? dearest)}
      </p>
      <Figures heading="Day" rows={used.toReversed()} />
    </section>
  );
}

function reading({ key, total }: Day): string {
  const facts = total ? [costText(total.cost), `saved ${savedText(total)}`] : ["no requests"];
  return [dayName(key), ...facts].join(" · ");
}

/** A bar for each group, dearest first. `names` are the groups' names, in the same order. */
export function ShareChart({
  by,
  groups,
  names,
}: {
  by: string;
  groups: Report["groups"];
  names: string[];
}): JSX.Element {
  const rows = groups.map(({ key, total }, index) => ({ key, total, name: names[index] || "None" }));
  const most = Math.max(...groups.map(({ total }) => total.cost.knownUsd)) || 1;
  const title = `By ${by.toLowerCase()}`;
  return (
    <section class="card padded stack" aria-label={title}>
      <h2>{title}</h2>
      <ul class="stack shares">
        {rows.map(({ key, name, total: { cost } }) => (
          <li key={key}>
            <div class="row small">
              <span class="grow clip" title={key}>
                {printableLine(name)}
              </span>
              <span class="number">{costText(cost)}</span>
            </div>
            <svg aria-hidden="true">
              <rect
                class={cost.usd === null && cost.knownUsd < most ? "bar-unknown" : "track"}
                width="100%"
                height="100%"
                rx={3}
              />
              <rect class="bar-spent" width={percent((cost.knownUsd / most) * 100)} height="100%" rx={3} />
            </svg>
          </li>
        ))}
      </ul>
      <Figures heading={by} rows={rows} />
    </section>
  );
}

function Figures({ heading, rows }: { heading: string; rows: { name: string; total: UsageTotal }[] }): JSX.Element {
  return (
    <details class="figures small">
      <summary class="muted">Show as a table</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the table scrolls, which takes the focus for a keyboard. */}
      <section tabIndex={0} aria-label={`Figures by ${heading.toLowerCase()}`}>
        <table>
          <thead>
            <tr>
              {[heading, ...COLUMNS].map((name) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, total }) => (
              <tr key={name}>
                {totalRow(name, total).map((cell, index) =>
                  index === 0 ? <th scope="row">{cell}</th> : <td>{cell}</td>,
                )}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </details>
  );
}
