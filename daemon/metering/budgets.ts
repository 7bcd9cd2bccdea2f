import type { Cost } from "../../protocol/content/cost.ts";
import { dollars } from "../../protocol/content/money.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import type { Store } from "../store/store.ts";

export interface Budget {
  key: "sessionBudgetUsd" | "dailyBudgetUsd";
  limitUsd: number;
  spent: Cost;
}

/** Local midnight, `daysAgo` days back. */
export function startOfDay(daysAgo = 0): number {
  const day = new Date(Date.now());
  day.setDate(day.getDate() - daysAgo);
  return day.setHours(0, 0, 0, 0);
}

/** The budgets that are set, with what counts against each by now. */
export function budgetsOf(store: Store, sessionId: string, settings: Settings): Budget[] {
  const { sessionBudgetUsd, dailyBudgetUsd } = settings;
  const budgets: Budget[] = [];
  if (sessionBudgetUsd !== undefined)
    budgets.push({ key: "sessionBudgetUsd", limitUsd: sessionBudgetUsd, spent: store.sessions.info(sessionId).cost });
  if (dailyBudgetUsd !== undefined)
    budgets.push({ key: "dailyBudgetUsd", limitUsd: dailyBudgetUsd, spent: store.ledger.costSince(startOfDay()) });
  return budgets;
}

export function isSpent({ limitUsd, spent }: Budget): boolean {
  return spent.knownUsd >= limitUsd;
}

export function explainSpent({ key, limitUsd, spent }: Budget, store: Store, sessionId: string): string {
  const isDaily = key === "dailyBudgetUsd";
  const isSessions = !isDaily || key in store.sessions.get(sessionId).settings;
  const raise = isSessions ? `hearth session set ${sessionId.slice(0, 8)}` : "hearth config set";
  return (
    `${isDaily ? "Today's sessions have" : "This session has"} cost ${dollars(spent.knownUsd)}, ` +
    `and the budget is ${dollars(limitUsd)}. Nothing is lost. ` +
    `To go on, ${isDaily ? "wait for midnight or " : ""}run \`${raise} ${key} AMOUNT\`, then prompt again.`
  );
}

export function explainBlind({ key }: { key: string }): string {
  return (
    `${key} cannot be enforced: it misses requests whose price is unknown. ` +
    "`hearth usage --by model` shows their model, and the setting `prices` gives it a price from then on."
  );
}
