import type { Cost } from "../../protocol/content/cost.ts";
import { dollars } from "../../protocol/content/money.ts";
import type { EventOf } from "../../protocol/events/events.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { TurnStopped } from "../log/ending.ts";
import type { Transcript } from "../log/transcript.ts";
import type { Counted } from "../providers/common/provider.ts";
import { type Billable, priceOf } from "../providers/models.ts";
import { newId } from "../store/sqlite/ids.ts";
import type { Store } from "../store/store.ts";
import { budgetsOf, explainBlind, explainSpent, isSpent } from "./budgets.ts";
import { explainMiss, type Sent } from "./misses.ts";

const TTL_MS = { "5m": 5 * 60_000, "1h": 60 * 60_000 };

export interface MeterParts {
  store: Store;
  /** Whose budget counts. For a sub-agent, the main agent's. */
  sessionId: string;
  turnId: string;
  transcript: Transcript;
  settings: Settings;
  provider: string;
  prefixHash: string;
  project: string;
  /** What the main agent's turn may cost, if it is lasting work. */
  budgetUsd?: number;
}

export interface Charge extends Counted, Pick<Sent, "purpose" | "sentAt" | "isRepair"> {
  /** The provider keeps its cache for `cacheTtl`. Others make no promise. */
  hasTtl: boolean;
}

/** One turn's account: what it may still spend, and the record of what it has. */
export class Meter {
  private readonly warned = new Set<string>();

  constructor(readonly parts: MeterParts) {}

  /** Stops the turn if a budget is used up. */
  requireBudget(): void {
    const { store, sessionId, settings } = this.parts;
    const spent = budgetsOf(store, sessionId, settings).find(isSpent);
    if (spent) throw new TurnStopped(explainSpent(spent, store, sessionId), "budget");
    const { budgetUsd } = this.parts;
    if (budgetUsd === undefined) return;
    const { turnId = "" } = store.sessions.get(sessionId);
    const knownUsd = store.ledger.costOfTurn(sessionId).knownUsd + store.worktrees.spentByRivals(sessionId, turnId);
    if (knownUsd < budgetUsd) return;
    const reason = `Gave up: the work has cost ${dollars(knownUsd)}, and its budget is ${dollars(budgetUsd)}.`;
    throw new TurnStopped(`${reason} Nothing is lost; prompt again to go on.`, "budget");
  }

  price({ model, usage, searches }: Omit<Billable, "provider">): Promise<Cost> {
    return priceOf({ provider: this.parts.provider, model, usage, searches }, this.parts.settings);
  }

  async record(charge: Charge): Promise<void> {
    const { store, sessionId, turnId, transcript, settings, provider, prefixHash, project } = this.parts;
    const { purpose, model, usage, searches, sentAt, isRepair } = charge;
    const cached = usage.cacheRead + usage.cacheWrite;
    const cost = await this.price(charge);
    const plain = { ...usage, input: usage.input + cached, cacheRead: 0, cacheWrite: 0 };
    // With no cache, there would be nothing to keep warm.
    const plainUsd = purpose === "warm" ? 0 : (await this.price({ ...charge, usage: plain })).usd;
    const request = { purpose, provider, model, prefixHash, effort: settings.effort, usage };
    transcript.append({
      type: "request.served",
      turnId,
      requestId: newId(),
      project,
      ...request,
      searches,
      cost,
      savedUsd: cost.usd === null || plainUsd === null ? undefined : plainUsd - cost.usd,
      expiresAt: charge.hasTtl && cached > 0 ? sentAt + TTL_MS[settings.cacheTtl] : undefined,
      miss: explainMiss({ ...request, sentAt, isRepair }, transcript),
    });
    for (const budget of budgetsOf(store, sessionId, settings)) {
      if (budget.spent.usd === null) this.warnOnce(explainBlind(budget));
    }
    if (this.parts.budgetUsd !== undefined && cost.usd === null) this.warnOnce(explainBlind({ key: "The budget" }));
  }

  /** This turn's requests so far, those from before a restart too. */
  served(): EventOf<"request.served">[] {
    return this.parts.transcript.all("request.served").filter(({ turnId }) => turnId === this.parts.turnId);
  }

  warnOnce(text: string): void {
    if (this.warned.has(text)) return;
    this.warned.add(text);
    this.parts.transcript.append({ type: "notice", level: "warning", text });
  }
}
