import type { Cost } from "./cost.ts";

export const FREE: Cost = { usd: 0, knownUsd: 0 };

export function addCosts(a: Cost, b: Cost): Cost {
  return { usd: a.usd === null || b.usd === null ? null : a.usd + b.usd, knownUsd: a.knownUsd + b.knownUsd };
}

/** Cents, or two digits of a smaller amount, so that only nothing looks like nothing. */
export function dollars(usd: number): string {
  const size = Math.abs(usd);
  const digits = size > 0 && size < 0.1 ? Math.min(8, 1 - Math.floor(Math.log10(size))) : 2;
  return `${usd < 0 ? "-" : ""}$${size.toFixed(digits).replace(/(\.\d\d+?)0+$/, "$1")}`;
}
